from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, Literal, TypeAlias, final

import numpy as np
from numpy.typing import ArrayLike, NDArray

__all__ = [
    "Bank",
    "Genome",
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
__version__: str

_Path: TypeAlias = str | PathLike[str]
_Source: TypeAlias = _Path | Mapping[str, Any]
_Ticks: TypeAlias = float | Literal["forever"]
# Each value is a NumPy array or a list, and all are equally long.
_Columns: TypeAlias = dict[str, Any]
# x, y, width, height
_Area: TypeAlias = Sequence[int]
_Selection: TypeAlias = Literal["all", "saved", "living"]
_Layer: TypeAlias = Literal[
    "occupied",
    "food",
    "walls",
    "fertility",
    "mature",
    "episode",
    "facing",
    "cputime",
    "generation",
    "age",
    "tasks",
]

def presets() -> dict[str, str]: ...
def founders(world: Literal["animals", "meadow"] = "animals") -> dict[str, Genome]: ...
def sweep(
    experiment: _Path, out: _Path, *, threads: int | None = None, bank: Bank | _Path | None = None
) -> dict[str, Any]: ...
def find_species(
    name: str, source: World | _Path | None = None, *, bank: Bank | _Path | None = None
) -> Genome: ...
def lineage(
    source: World | _Path,
    species: str | None = None,
    *,
    season: int | None = None,
    last: int | None = None,
    fitness: bool = True,
    rounds: int | None = None,
    seed: int | None = None,
    replay: bool = False,
) -> dict[str, Any]: ...
def phylogeny(
    source: World | _Path, *, include: _Selection = "all", season: int | None = None, replay: bool = False
) -> _Columns: ...
def newick(
    source: World | _Path, *, include: _Selection = "all", season: int | None = None, replay: bool = False
) -> str: ...
def modes(
    source: World | _Path,
    *,
    season: int | None = None,
    persistence: int | None = None,
    points: int | None = None,
    contests: bool = False,
) -> dict[str, Any]: ...

@final
class World:
    def __new__(
        cls,
        source: _Source | None = None,
        *,
        seed: int | None = None,
        reseed: int | None = None,
        set: Mapping[str, Any] | None = None,
        bank: Bank | _Path | None = None,
        sample_every: int | None = None,
    ) -> World: ...
    def run(
        self,
        ticks: _Ticks | None = None,
        *,
        until: _Ticks | None = None,
        archive: _Path | None = None,
        archive_every: float | None = None,
    ) -> World: ...
    def reseed(self, seed: int) -> World: ...
    @property
    def kind(self) -> Literal["animals", "cells", "meadow"]: ...
    @property
    def width(self) -> int: ...
    @property
    def height(self) -> int: ...
    @property
    def seed(self) -> int: ...
    @property
    def tick(self) -> int: ...
    @property
    def population(self) -> int: ...
    @property
    def checksum(self) -> str: ...
    @property
    def rules(self) -> dict[str, Any]: ...
    @property
    def scenario(self) -> str: ...
    def summary(self) -> dict[str, Any]: ...
    def state(self) -> dict[str, Any]: ...
    def grid(self, layer: _Layer = "occupied") -> NDArray[np.integer[Any] | np.bool_]: ...
    def animals(self) -> _Columns: ...
    def cells(self) -> _Columns: ...
    def species(self) -> _Columns: ...
    def stats(self) -> _Columns: ...
    def abundance(self) -> _Columns: ...
    def clades(self) -> _Columns: ...
    def tasks(self) -> _Columns: ...
    def regions(self) -> _Columns: ...
    def families(self) -> _Columns: ...
    def resolution(self) -> _Columns: ...
    def events(self) -> _Columns: ...
    def phylogeny(self) -> _Columns: ...
    def persistence(self) -> _Columns: ...
    def add(self, genome: Genome | None = None, *, area: _Area | None = None, **settings: Any) -> int: ...
    def kill(self, share: float = 1.0, *, area: _Area | None = None) -> int: ...
    def set_rules(self, **rules: Any) -> None: ...
    def set_food(self, food: ArrayLike | _Source, *, area: _Area | None = None) -> None: ...
    def set_walls(self, walls: ArrayLike | _Source, *, area: _Area | None = None) -> int: ...
    def set_fertility(self, fertility: ArrayLike | _Source, *, area: _Area | None = None) -> None: ...
    def png(self) -> bytes: ...
    def save(self, path: _Path) -> None: ...
    def copy(self) -> World: ...
    def __copy__(self) -> World: ...
    def _repr_png_(self) -> bytes: ...

@final
class Genome:
    def __new__(cls, code: str | Iterable[int], name: str | None = None) -> Genome: ...
    @staticmethod
    def read(path: _Path) -> Genome: ...
    @property
    def name(self) -> str: ...
    @property
    def species(self) -> str: ...
    @property
    def family(self) -> str: ...
    @property
    def words(self) -> list[int]: ...
    def check(
        self, world: _Source | None = None, *, set: Mapping[str, Any] | None = None
    ) -> dict[str, Any]: ...
    def diff(self, other: Genome) -> _Columns: ...
    def __len__(self) -> int: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...

@final
class Bank:
    def __new__(cls, location: _Path | None = None) -> Bank: ...
    def habitats(self) -> dict[str, int]: ...
    def species(
        self,
        habitat: _Path | None = None,
        *,
        search: str | None = None,
        sort: Literal["successes", "extinctions", "newest", "oldest", "name"] = "successes",
        limit: int | None = None,
    ) -> _Columns: ...
    def find(self, name: str) -> Genome: ...
    def lineage(self, name: str, habitat: _Path | None = None) -> _Columns: ...
    def add(
        self,
        genome: Genome,
        habitat: _Path | None = None,
        *,
        author: str | None = None,
        tags: Sequence[str] = ...,
    ) -> None: ...
    def record(self, world: World) -> dict[str, int]: ...

def fitness(
    challenger: Genome | World,
    resident: Genome | World,
    world: _Source | World | None = None,
    *,
    set: Mapping[str, Any] | None = None,
    rounds: int | None = None,
    generations: int | None = None,
    share: float | None = None,
    handicap: float = 0.0,
    seed: int | None = None,
    mutation: bool = False,
) -> dict[str, Any]: ...
def mutants(
    genome: Genome,
    world: _Source | World | None = None,
    *,
    set: Mapping[str, Any] | None = None,
    samples: int | None = None,
    kinds: Sequence[Literal["substitution", "insertion", "deletion", "duplication"]] = ...,
    rounds: int | None = None,
    generations: int | None = None,
    share: float | None = None,
    seed: int | None = None,
    full_size: bool = False,
    picture: _Path | None = None,
) -> dict[str, Any]: ...
def tournament(
    entrants: Iterable[Genome | World],
    world: _Source | World | None = None,
    *,
    set: Mapping[str, Any] | None = None,
    founders: bool = False,
    duels: bool = False,
    rounds: int | None = None,
    ticks: int | None = None,
    count: int | None = None,
    seed: int | None = None,
    mutation: bool = False,
    fitness: bool = True,
    invade: bool | float | None = None,
) -> dict[str, Any]: ...
