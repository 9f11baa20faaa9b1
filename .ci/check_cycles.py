"""Fails if sibling modules of any crate import each other, directly or through others.

A module counts together with its submodules, and a re-export counts as an import of the defining module.
"""

import graphlib
import re
import sys
from collections import defaultdict
from pathlib import Path

USE_ITEM = re.compile(r"^ *(?:pub\S* )?use ([\w\s:{},*]+);", re.MULTILINE)
INNERMOST_GROUP = re.compile(r"([\w:]*)\{([^{}]*)\}")


def expand_use_tree(tree):
    """Returns the paths in a `use` tree, such as `a::b` and `a::c` in `a::{b, c}`."""

    def expand_group(match):
        return ",".join(match[1] + item for item in match[2].split(",") if item)

    tree = re.sub(r"\s+as\s+\w+|\s", "", tree)
    while INNERMOST_GROUP.search(tree):
        tree = INNERMOST_GROUP.sub(expand_group, tree)
    return [path.split("::") for path in tree.split(",")]


def read_modules(source_directory):
    """Returns the code of each module by its path, without comments and tests."""
    modules = {}
    for file in source_directory.rglob("*.rs"):
        parts = file.relative_to(source_directory).with_suffix("").parts
        if "tests" not in parts:
            code = re.sub(r"//.*", "", file.read_text()).split("#[cfg(test)]\nmod tests {")[0]
            modules[parts[:-1] if parts[-1] in ("lib", "main", "mod") else parts] = code
    return modules


def find_cycles(modules):
    imports = {
        module: [path for tree in USE_ITEM.findall(code) for path in expand_use_tree(tree)]
        for module, code in modules.items()
    }

    def resolve_path(module, path, depth=0):
        """Returns the module that defines `path`, as seen from `module`."""
        for name in path:
            if name == "crate":
                module = ()
            elif name == "super":
                module = module[:-1]
            elif (*module, name) in modules:
                module = (*module, name)
            elif name != "self":
                origins = [origin for origin in imports.get(module, []) if origin[-1] == name]
                return resolve_path(module, origins[0], depth + 1) if origins and depth < 5 else module
        return module

    graphs = defaultdict(lambda: defaultdict(set))
    for module, code in modules.items():
        inline_paths = [path.split("::") for path in re.findall(r"\b(?:crate|super)(?:::\w+)+", code)]
        for path in imports[module] + inline_paths:
            for level, (source, target) in enumerate(zip(module, resolve_path(module, path), strict=False)):
                if source != target:
                    graphs[module[:level]][source].add(target)
                    break

    for parent, graph in graphs.items():
        try:
            graphlib.TopologicalSorter(graph).prepare()
        except graphlib.CycleError as error:
            yield " -> ".join("::".join((*parent, name)) for name in reversed(error.args[1]))


def main():
    root = Path(__file__).resolve().parents[1]
    messages = []
    for directory in [root / "src", *sorted(root.glob("crates/*/src"))]:
        for cycle in find_cycles(read_modules(directory)):
            messages.append(f"{directory.relative_to(root)}: module cycle: {cycle}")
    sys.exit("\n".join(messages) or 0)


if __name__ == "__main__":
    main()
