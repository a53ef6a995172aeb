import pytest

from tests.sites import exported, write


@pytest.fixture
def edges(workspace, tmp_path):
    def build(files, kind="imports", name="repo", **options):
        site = workspace.site(workspace.build(write(tmp_path / name, files), **options).site)
        records = exported(site)
        urls = {each["id"]: each["url"] for each in records if each["kind"] == "source"}
        found = {(urls[e["source"]], urls[e["target"]]) for e in records if e["kind"] == "link" and e["type"] == kind}
        return found | {(each.url, f"? {each.target}") for each in site.unresolved()}

    return build


def from_(source, *targets):
    return {(source, target) for target in targets}


def empty(*paths):
    return dict.fromkeys(paths, "")


def test_python(edges):
    main = (
        "import json, requests, shop.db as db\nfrom . import cart, NAME\nfrom .gone import x\n"
        "'import shop.unused'\ndef f():\n    from shop.sub import *\n"
    )
    package = empty(*(f"src/shop/{name}.py" for name in ("__init__", "db", "cart", "json", "requests", "unused")))
    files = package | empty("pyproject.toml", "src/shop/sub/__init__.py") | {"src/shop/main.py": main}
    assert edges(files | {"tests/test_a.py": "from shop import main"}) == from_(
        "src/shop/main.py", *(f"src/shop/{name}.py" for name in ("__init__", "db", "cart", "sub/__init__")), "? .gone:x"
    ) | from_("tests/test_a.py", "src/shop/main.py")


def test_a_python_package_built_by_itself_is_imported_by_its_name(edges):
    files = empty("__init__.py", "db.py", "yaml.py") | {"main.py": "import shop.db, yaml"}
    assert edges(files, name="shop") == {("main.py", "db.py")}


def test_typescript_with_extended_paths_and_a_js_specifier(edges):
    main = (
        'import a from "./a.js"; import type {B} from "@lib/b"; export * from "./dir"; import "react"\n'
        'const c = require("./c"); import("./lazy"); import "./gone"; import "./logo.png" // import "./react"'
    )
    files = {
        "app/src/main.ts": main,
        "app/tsconfig.json": '{\n// shared\n"extends": "../config/base",\n}',
        "config/base.json": '{"compilerOptions": {"paths": {"@lib/*": ["../none/*", "../lib/*"], /* x */}}}',
    }
    targets = ["app/src/a.ts", "lib/b.ts", "app/src/dir/index.tsx", "app/src/c.js", "app/src/lazy.ts"]
    others = empty("app/src/react.ts", "react.ts", "app/src/logo.png")
    assert edges(files | empty(*targets) | others) == from_("app/src/main.ts", *targets, "? ./gone")


def test_go(edges):
    main = 'package main\nimport (\n"fmt"\nx "example.com/shop/db"\n"other.org/db"\n// "example.com/shop/fmt"\n)'
    files = {"go.mod": "module example.com/shop\n", "cmd/main.go": main}
    assert edges(files | empty("db/a.go", "db/b.go", "db/a_test.go", "fmt/fmt.go")) == from_(
        "cmd/main.go", "db/a.go", "db/b.go"
    )


def test_rust(edges):
    files = {
        "Cargo.toml": '[package]\nname = "my-shop"',
        "src/lib.rs": 'pub mod db;\nmod cart;\n#[path = "odd/place.rs"]\nmod placed;\nuse serde::Serialize;',
        "src/db/mod.rs": "mod pool;\nmod tests { use super::*; }",
        "src/db/pool.rs": "use crate::{cart::{self, Item}, Thing};\nuse super::Db;",
        "tests/it.rs": "use my_shop::db::Db;",
    }
    assert edges(files | empty("src/cart.rs", "src/odd/place.rs", "src/serde.rs")) == {
        *from_("src/lib.rs", "src/db/mod.rs", "src/cart.rs", "src/odd/place.rs"),
        *from_("src/db/mod.rs", "src/db/pool.rs"),
        *from_("src/db/pool.rs", "src/cart.rs", "src/lib.rs", "src/db/mod.rs"),
        *from_("tests/it.rs", "src/db/mod.rs"),
    }


def test_c(edges):
    main = '#include "a.h"\n#include "shop/b.h"\n#include <stdio.h>\n#include <shop/c.h>\n/*\n#include "d.h" */'
    targets = ["src/a.h", "include/shop/b.h", "include/shop/c.h"]
    others = empty("src/stdio.h", "include/stdio.h", "src/d.h", "other/a.h")
    assert edges({"src/main.c": main} | empty(*targets) | others) == from_("src/main.c", *targets)


def test_a_header_is_not_near_because_its_folder_starts_with_the_same_letters(edges):
    assert edges({"lib/net/a.c": '#include "config.h"'} | empty("libpng/config.h")) == set()


def test_java_and_kotlin(edges):
    files = {
        "app/Main.java": "package app;\nimport static shop.Db.OPEN;\nimport java.util.List;\n"
        "import shop.ui.*;\nclass Main {}",
        "x/Db.java": "package shop;\npublic class Db {}",
        "x/List.java": "package shop;\npublic class List {}",
        "y/views.kt": "package shop.ui\n\nimport shop.List as L\n\nfun draw() {}\n",
    }
    assert edges(files) == from_("app/Main.java", "x/Db.java", "y/views.kt") | {("y/views.kt", "x/List.java")}


def test_ruby(edges):
    main = "require_relative 'shop/db'\nrequire \"shop/cart\"\nrequire 'json'\n# require_relative 'x'\n"
    files = {"lib/shop.rb": main} | empty("lib/shop/db.rb", "lib/shop/cart.rb", "lib/x.rb", "tools/json.rb")
    assert edges(files) == from_("lib/shop.rb", "lib/shop/db.rb", "lib/shop/cart.rb")


def test_references_between_documents(edges):
    text = (
        "[a](a.md#top) [b](../b) [c](/guide/c.html) [d](/src/d.py) [e](sub/) [f](My%20File.md) ![i](i.png) [i](i.png)\n"
        "[[big_PLAN#Goals|plan]] [[Nickname]] [[No Such]] [x](gone.md) [out](../../../b.md) [web](https://x.example/b)"
    )
    targets = [
        "docs/guide/a.md",
        "docs/b.rst",
        "docs/guide/c.mdx",
        "src/d.py",
        "docs/guide/sub/README.md",
        "Big Plan.md",
    ]
    files = empty(*targets, "docs/guide/My File.md", "docs/guide/i.png", "b.md")
    files |= {"docs/guide/start.md": text, "who.md": "---\naliases: [nickname]\n---\n"}
    assert edges(files, "ref") == from_(
        "docs/guide/start.md",
        *(target.replace(" ", "%20") for target in (*targets, "docs/guide/My File.md", "who.md")),
        *("? No Such", "? gone.md", "? ../../../b.md"),
    )


def test_labels_and_a_table_of_contents(edges):
    files = {
        "a.rst": "See :ref:`Set-Up`.\n\n.. toctree::\n\n   Title <c>\n",
        "x/b.rst": ".. _set-up:\n\nText.",
        "c.rst": "",
    }
    assert edges(files, "ref") == from_("a.rst", "x/b.rst", "c.rst")


def test_an_index_contains_its_siblings_unless_it_links_to_them(edges):
    files = {"README.md": "[a](a.md)"} | empty("a.md", "b.py", "sub/index.rst", "sub/c.md", "other/d.md")
    assert edges(files, "contains") == from_("README.md", "b.py", "sub/index.rst") | {("sub/index.rst", "sub/c.md")}


def test_a_changed_manifest_moves_the_imports_of_unchanged_files(edges):
    files = {"go.mod": "module a.example/x\n", "main.go": 'package main\nimport "b.example/x/db"', "db/db.go": ""}
    assert edges(files) == set()
    assert edges({"go.mod": "module b.example/x\n"}) == {("main.go", "db/db.go")}


def test_the_command_lists_what_is_unresolved(cli, tmp_path):
    built = cli("build", write(tmp_path / "docs", {"a.md": "# A\n\n[x](gone.md)"}))
    assert "1 reference with no such file" in built.out
    assert cli("unresolved", "docs", "--json").records == [{"url": "a.md", "locator": "L3-L3", "target": "gone.md"}]
