import hashlib
import json
import random
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree as ET

import jsonschema
import pytest
import rdflib

from sitegraph import BusyError, StoreError, UsageError
from sitegraph.node.chunks import MOST_CHARS
from sitegraph.node.folder import NodeFolder
from tests.graphs import build
from tests.node.nodes import descriptor, files_of, holders, records_of
from tests.sites import html, product, replace_in

# Kills itself just before its n-th change to the node's folder.
DYING_PUBLISHER = """
import itertools, os, signal, sys, sitegraph
steps = itertools.count()
def count(event, arguments):
    changes = event in ("os.rename", "os.link", "os.remove", "os.mkdir") or event == "open" and "w" in str(arguments[1])
    if changes and str(arguments[0]).startswith(sys.argv[1]) and next(steps) == dies_at:
        os.kill(os.getpid(), signal.SIGKILL)
site = sitegraph.Workspace().site("college")
import sitegraph.node.publisher
sys.addaudithook(count)
for dies_at in itertools.count():
    if not (child := os.fork()):
        site.publish(sys.argv[1])
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
    input()
"""


@pytest.mark.filterwarnings("ignore:ConjunctiveGraph is deprecated")
def test_a_node_keeps_to_its_own_schemas_and_its_references_hold(college):
    published = college.publish(license="CC-BY-4.0")
    files, records = files_of(published.manifest), records_of(published.manifest)
    assert Path(published.manifest).parts[-3] == hashlib.sha256(b"college").hexdigest()[:16]
    for name in ("manifest.json", "ai.json", "trust.json"):
        records[name] = [descriptor(published, name)]
    for name, found in records.items():
        validator = jsonschema.Draft202012Validator(json.loads(files[f"{name.partition('.')[0]}.schema.json"]))
        assert found
        assert [error for record in found for error in validator.iter_errors(record)] == []
        assert not validator.is_valid({key: value for key, value in found[0].items() if key != "schema_version"})
    ids = set()
    for name in descriptor(published, "ai.json")["consumes"]:
        written = [json.dumps(r, sort_keys=True, separators=(",", ":"), ensure_ascii=False) for r in records[name]]
        assert files[name].decode().splitlines() == written
        own = [record["id"] for record in records[name]]
        assert own == sorted(set(own))
        for record in records[name]:
            named = [record[key] for key in ("source_id", "subject", "object") if key in record]
            named += [*record.get("entity_ids", ()), *record.get("derived_from_fact_ids", ())]
            assert ids >= {*named, *(each["source_id"] for each in record.get("evidence", ()))}
        ids.update(own)
    assert set(json.loads(files["openapi.json"])["paths"]) <= {f"/{name}" for name in (*files, "manifest.json")}
    things = rdflib.Graph().parse(data=files["schema.jsonld"], format="json-ld")
    assert "MB101" in map(str, things.objects(None, rdflib.URIRef("https://schema.org/courseCode")))


def test_questions_and_chunks_say_what_the_site_says(college):
    records = records_of(college.publish().manifest)
    (tuition,) = college.facts("Marine Biology", predicate="tuition")
    (pair,) = [each for each in records["qa.jsonl"] if each["derived_from_fact_ids"] == [tuition.id]]
    assert (pair["question"], pair["answer"]) == ("What is the tuition of Marine Biology?", "4,000 EUR")
    (chunk,) = [each for each in records["chunks.jsonl"] if "Marine Biology | Tuition: 4,000 EUR" in each["text"]]
    assert (chunk["heading"], tuition.subject in chunk["entity_ids"]) == (["Fees"], True)


@pytest.mark.parametrize("seed", range(3))
def test_chunks_fit_and_lose_no_word(workspace, tmp_path, seed):
    rng, count = random.Random(seed), iter(range(10**6))

    def words():
        return " ".join(f"w{next(count)}{rng.choice(['', '', '', '.'])}" for _ in range(rng.choice([3, 60, 900])))

    shapes = ["<p>{}</p>", "<pre>{}</pre>", "<dl><dt>term</dt><dd>{}</dd></dl>", "<h2>Part</h2><p>{}</p>"]
    body = "".join(rng.choice(shapes).format(words()) for _ in range(30)) + f"<p>{'字' * 4000}</p>"
    site = build(workspace, tmp_path / "long", {"index.html": html("Long", body)})
    texts = [each["text"] for each in records_of(site.publish().manifest)["chunks.jsonl"]]
    assert max(map(len, texts)) <= MOST_CHARS
    found = sorted(int(word[1:].rstrip(".")) for text in texts for word in text.split() if word[0] == "w")
    assert (found, "".join(texts).count("字")) == (list(range(next(count))), 4000)


def test_an_unchanged_graph_makes_no_version_and_terms_are_kept(workspace, college, monkeypatch):
    first = college.publish(license="CC-BY-4.0", url="https://cdn.example/a&b")
    monkeypatch.setattr("sitegraph.sources.folder.now", lambda: "2999-01-01T00:00:00Z")
    workspace.build("college")
    again = college.publish()
    assert (first.is_new, again.is_new, again.version) == (True, False, first.version)
    changed = college.publish(contact="web@college.example")
    assert (changed.version > first.version, changed.label[-2:], changed.changes) == (True, ".2", 14)
    assert descriptor(changed, "ai.json")["license"] == "CC-BY-4.0"
    place = ET.parse(Path(changed.manifest).with_name("sitemap-ai.xml")).findtext("{*}url/{*}loc")
    assert place == f"https://cdn.example/a&b/{Path(first.manifest).parts[-3]}/versions/{changed.version}/manifest.json"


def test_the_changes_lead_from_each_version_to_the_next(workspace, tmp_path):
    rng, held, operations = random.Random(0), {}, set()
    for step in range(8):
        folder = tmp_path / "shop"
        for path in folder.glob("*"):
            path.unlink()
        languages = ["en", "de"] if step % 4 > 1 else ["en"]
        files = {
            f"{n}.html": product(f"Tool {n}", rng.randrange(1, 3), body="<p>Made of steel.</p>").replace(
                'lang="en"', f'lang="{languages[n % len(languages)]}"'
            )
            for n in rng.sample(range(9), 6)
        }
        published = build(workspace, folder, files, allow_loss=True).publish()
        records = records_of(published.manifest)
        changes = records.pop("changes.jsonl", None)
        now = {(name, each["id"]): each for name, found in records.items() for each in found}
        assert ("facts.de.jsonl" in records, "facts.jsonl" in records) == (len(languages) > 1, len(languages) == 1)
        for change in changes or ():
            operations.add(change["op"])
            key = change["file"], change["id"]
            assert (held.pop(key, None) is None) == (change["op"] == "add")
            held |= {} if change["op"] == "remove" else {key: change["record"]}
        assert held == now if step else changes is None
        held = now
    assert operations == {"add", "update", "remove"}


def test_a_new_price_keeps_its_id_and_only_the_winner_is_published(workspace, tmp_path):
    def prices(price):
        files = {"a.html": product("Anvil", price, sku="A1"), "b.html": product("Anvil", 99, sku="A1")}
        site = build(workspace, tmp_path / "shop", files)
        assert len(site.facts("Anvil", predicate="price")) == 2
        records = records_of(site.publish().manifest)
        assert f"{price} EUR" in [each["answer"] for each in records["qa.jsonl"]]
        return [(each["id"], each["value"]) for each in records["facts.jsonl"] if each["predicate"] == "price"]

    ((name, value),) = prices(5)
    assert (value, prices(6)) == (5, [(name, 6)])


@pytest.mark.only_on("sqlite")
def test_a_publisher_that_is_killed_at_any_step_leaves_a_whole_node(workspace, college, college_folder, tmp_path):
    out = tmp_path / "public"
    old = files_of(manifest := college.publish(out).manifest)
    (saved := tmp_path / "saved").mkdir()
    out.copy_into(saved)
    replace_in(college_folder / "fees.html", "4,000", "4,500")
    workspace.build("college")
    command, statuses = [sys.executable, "-c", DYING_PUBLISHER, out], []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as killer:
        while not statuses or statuses[-1]:
            statuses.append(int(killer.stdout.readline()))
            assert (found := files_of(manifest)) == old or b"4,500" in found["facts.jsonl"]
            if len(statuses) % 10 == 0:
                assert b"4,500" in files_of(college.publish(out).manifest)["facts.jsonl"]
            shutil.rmtree(out)
            (saved / "public").copy(out)
            print(file=killer.stdin, flush=True) if statuses[-1] else killer.terminate()
    assert statuses.count(-signal.SIGKILL) == len(statuses) - 1 > 50


def test_a_second_publisher_is_refused(college, tmp_path):
    with NodeFolder(tmp_path, "college").lock(), pytest.raises(BusyError) as raised:
        college.publish(tmp_path)
    assert raised.value.code == "publish.conflict"


def test_a_version_that_lacks_a_file_is_not_switched_to(college, monkeypatch):
    old = files_of(manifest := college.publish().manifest)
    freeze = NodeFolder.freeze
    monkeypatch.setattr(NodeFolder, "freeze", lambda self, m: (self.drafted("qa.jsonl").unlink(), freeze(self, m)))
    with pytest.raises(StoreError) as raised:
        college.publish(license="MIT")
    assert (raised.value.code, files_of(manifest)) == ("publish.atomic_conflict", old)


def test_old_versions_with_a_hidden_fact_are_named_and_purged(workspace, college, college_folder, tmp_path):
    def publish_with(old, new):
        replace_in(college_folder / "fees.html", old, new)
        workspace.build("college")
        return college.publish(tmp_path / "public").version

    clean = publish_with("<td>4,000 EUR", "<td>")
    holding = [publish_with("<td></td>", "<td>4,321 EUR</td>"), publish_with("3,200", "3,300")]
    college.hide("Marine Biology", "tuition")
    published = college.publish(tmp_path / "public")
    assert (published.holding_hidden, b"4,321" in b"".join(files_of(published.manifest).values())) == (holding, False)
    purged = college.publish(tmp_path / "public", purge=True)
    assert (purged.purged, purged.holding_hidden, holders(tmp_path / "public", "4,321")) == (holding, [], [])
    assert NodeFolder(tmp_path / "public", "college").versions() == [clean, published.version]
    assert files_of(Path(purged.manifest).parent.parent / "versions" / clean / "manifest.json")


def test_a_hidden_entity_is_found_in_old_versions(college):
    first = college.publish()
    college.hide("Mei Tanaka")
    assert college.publish().holding_hidden == [first.version]


def test_verify_checks_files_and_then_quotes(cli, college, college_folder, tmp_path):
    manifest = Path(cli("publish", "college", "--out", "public", "--json").records[0]["manifest"])
    for name in ("public", manifest, manifest.parent, manifest.parent.parent, *tmp_path.glob("public/*/versions/*")):
        result = cli("verify", name, "--root", college_folder)
        assert (result.status, result.out) == (0, "22 files: 22 intact.\n129 quotes: 129 intact.\n")
    replace_in(college_folder / "fees.html", "4,000", "4,500")
    result = cli("verify", "public", "--root", college_folder)
    assert (result.status, "changed: “4,000 EUR”" in result.out) == (1, True)
    replace_in(next(tmp_path.glob("public/*/versions/*/facts.jsonl")), "4,000", "4,001")
    result = cli("verify", "public", "--stored")
    assert (result.status, "damaged: facts.jsonl" in result.out) == (1, True)
    mended = college.publish("public")
    assert ("is damaged" in mended.notes[0], "changes.jsonl" in files_of(manifest)) == (True, False)


@pytest.mark.parametrize("path", ["../../../secret/sources.jsonl", "/etc/sources.jsonl", "sources.jsonl"])
def test_a_manifest_cannot_lead_out_of_its_node(workspace, college, tmp_path, path):
    manifest = Path(college.publish(tmp_path / "public").manifest)
    manifest.with_name("sources.jsonl").symlink_to(tmp_path / "secret")
    replace_in(manifest, json.loads(manifest.read_bytes())["files"][0]["path"], path)
    with pytest.raises(UsageError, match="outside its node"):
        workspace.verify(manifest)


def test_a_title_stays_text_in_llms_txt(workspace, tmp_path):
    files = {"index.html": html("Buy [now](https://evil.example) &lt;script>")}
    site = build(workspace, tmp_path / "shop", files, base_url="https://shop.example/")
    assert rb"- [Buy \[now\](https://evil.example) \<script>](" in files_of(site.publish().manifest)["llms.txt"]
