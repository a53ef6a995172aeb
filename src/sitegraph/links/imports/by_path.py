"""Go, C and C++, Java and Kotlin, and Ruby, whose imports each come down to one look-up."""

from sitegraph.links.tree import Targets, Tree, ancestors, folder_of, join, nearest

_SYSTEM_HEADERS = ("sys/", "net/", "netinet/", "arpa/", "bits/")


class GoImports:
    """A package is all the files of a folder in a module, without its tests."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    def __call__(self, source: str, written: str) -> Targets:
        modules = self._tree.providers("go")
        # The standard library's module has a name that its import paths leave out.
        for module in (written, *ancestors(written)):
            for manifest in nearest(source, modules.get(module or "std", [])):
                folder = join(folder_of(manifest), written.removeprefix(module))
                files = [] if folder is None else self._tree.folders.get(folder, [])
                return [path for path in files if path.endswith(".go") and not path.endswith("_test.go")]
        return []


class CIncludes:
    """The build's search path is not known, so the folders above a file and their `include` folders stand for it."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    def __call__(self, source: str, written: str) -> Targets:
        is_quoted, header = written[0] == '"', written[1:].replace("\\", "/")
        if not is_quoted:
            # A bare name in brackets is the system's, whatever a project calls its own files.
            if "/" not in header or header.startswith(_SYSTEM_HEADERS):
                return []
            return self._tree.first(join(folder, f"include/{header}") for folder in ancestors(source))
        if found := self._tree.first([join(folder_of(source), header)]):
            return found
        above = (join(folder, inner + header) for folder in ancestors(source) for inner in ("", "include/", "src/"))
        if found := self._tree.first(above):
            return found
        near = f"{folder_of(folder_of(source))}/".lstrip("/")
        namesakes = self._tree.by_name.get(header.rpartition("/")[2], ())
        fitting = [
            path for path in namesakes if path.endswith(f"/{header}") and ("/" in header or path.startswith(near))
        ]
        return nearest(source, fitting)


class JvmImports:
    """By the packages that files declare, wherever they lie."""

    def __init__(self, tree: Tree) -> None:
        self._declared = tree.providers("jvm")
        self._packages: dict[str, list[str]] = {}
        for name in self._declared:
            self._packages.setdefault(name.rpartition(".")[0], []).append(name)

    def __call__(self, source: str, written: str) -> Targets:
        name = written.removesuffix(".*")
        if name != written and name in self._packages:
            return [path for each in self._packages[name] for path in nearest(source, self._declared[each])]
        # What follows a class is a nested one, or a static member.
        while "." in name and name not in self._declared:
            name = name.rpartition(".")[0]
        files = self._declared.get(name, []) if "." in name else []
        # Kotlin can overload a function in several files of one folder.
        return files if len(set(map(folder_of, files))) == 1 else nearest(source, files)


class RubyRequires:
    """`require_relative`, and `require` from a `lib` folder, which a gem puts on the load path."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    def __call__(self, source: str, written: str) -> Targets:
        file = written if written.endswith(".rb") else f"{written}.rb"
        if written.startswith("./"):
            return self._tree.first([path := join(folder_of(source), file)]) or self._tree.unless_missing(path)
        return self._tree.first(join(folder, f"lib/{file}") for folder in ancestors(source))
