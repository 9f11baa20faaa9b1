"""An artificial-life laboratory: self-copying animals, foraging cells and a genebank.

>>> world = World("cells", seed=1).run(1000)
>>> world.population
1298
"""

from refugium._native import (
    Bank,
    Genome,
    World,
    __version__,
    find_species,
    fitness,
    founders,
    lineage,
    modes,
    mutants,
    newick,
    phylogeny,
    presets,
    sweep,
    tournament,
)
from refugium.errors import Error, InputError

__all__ = [
    "Bank",
    "Error",
    "Genome",
    "InputError",
    "World",
    "__version__",
    "find_species",
    "fitness",
    "founders",
    "lineage",
    "modes",
    "mutants",
    "newick",
    "phylogeny",
    "presets",
    "sweep",
    "tournament",
]
