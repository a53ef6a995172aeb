"""The commands that query the graph."""

import sys
from typing import TYPE_CHECKING, Any

import click

from sitegraph.cli.output import counted, print_evidence, print_json, print_table, say, shorten
from sitegraph.cli.shared import as_of_option, json_option, open_site, site_argument

if TYPE_CHECKING:
    from sitegraph.records.graph import AnyStatement, Entity
    from sitegraph.site import Site
    from sitegraph.views.audit import Finding

_DEFAULT_LIMIT = 200


def describe(record: Entity | AnyStatement) -> str:
    from sitegraph.records.graph import Entity, spelt_out

    if isinstance(record, Entity):
        return f"{record.name} ({', '.join(filter(None, (record.type, record.context)))})"
    return f"{record.subject_name} · {record.predicate} · {shorten(spelt_out(record), 200)}{_flags(record)}"


def _flags(statement: AnyStatement) -> str:
    flags = {"conflict": statement.conflict, "pinned": statement.pinned, "edited": statement.method == "owner"}
    return "".join(f" [{flag}]" for flag, is_set in flags.items() if is_set)


def print_finding(finding: Finding) -> None:
    if finding.record is None:
        say(f"  {finding.id}")
        return
    for record in filter(None, (finding.displaced_by, finding.record)):
        say(f"  {describe(record)}  {record.id}")
        if finding.concern != "single_source":
            print_evidence(record.evidence[0])


def _unknown_words(
    site: Site, entity_type: str | None, predicate: str | None, where: tuple[str, ...], as_of: str | None
) -> str:
    """Name a type or a predicate that the graph does not use, with those that come nearest."""
    from rapidfuzz import process, utils

    from sitegraph.records.names import predicate_key
    from sitegraph.views.facts import Condition

    known = site.vocabulary(as_of=as_of)
    asked = [("type", entity_type, known.types), ("predicate", predicate, known.predicates)]
    asked += (("predicate", Condition.parse(written).predicate, known.predicates) for written in where)
    for kind, word, words in asked:
        if word and predicate_key(word) not in map(predicate_key, words):
            close = process.extract(word, list(words), processor=utils.default_process, score_cutoff=75)
            others = ", ".join([name for name, _, _ in close] or list(words)[:12])
            return f" There is no {kind} `{word}`. {'Nearest' if close else 'Commonest'}: {others or 'none'}."
    return ""


@click.command()
@site_argument
@click.argument("entity", required=False)
@click.option("--type", "entity_type", metavar="TYPE", help="Only entities of this type, such as Course.")
@click.option("--predicate", metavar="NAME", help="Only this predicate, such as price.")
@click.option(
    "--where", multiple=True, metavar="CONDITION", help="Such as 'price<50' or 'instructor=Ada Okafor'. All must hold."
)
@as_of_option
@click.option(
    "--limit", type=click.IntRange(1), help=f"The most to list. By default {_DEFAULT_LIMIT}, and all with --json."
)
@json_option
def facts(
    site: str, entity: str | None, entity_type: str | None, limit: int | None, as_json: bool, **filters: Any
) -> None:
    """List facts and relations, by entity, type, predicate and comparison."""
    opened = open_site(site)
    from sitegraph.records.graph import spelt_out

    limit = limit or _DEFAULT_LIMIT * (not as_json)
    found = opened.facts(entity, type=entity_type, limit=limit + 1 if limit else None, **filters)
    if not found:
        say(f"No fact fits.{_unknown_words(opened, entity_type, **filters)}", err=as_json)
        return
    if as_json:
        print_json(*found[: limit or None])
        return
    rows = (
        [shorten(s.subject_name, 40), s.predicate, shorten(spelt_out(s), 50) + _flags(s), s.evidence[0].url]
        for s in found[:limit]
    )
    print_table(["subject", "predicate", "value", "page"], rows)
    if len(found) > limit:
        say("There are more. Raise --limit, or narrow the query.", dim=True)


@click.command()
@site_argument
@click.argument("start")
@click.argument("goal")
@click.option("--hops", type=int, default=4, show_default=True, help="The longest path to look for.")
@json_option
def path(site: str, start: str, goal: str, hops: int, as_json: bool) -> None:
    """Show the shortest chain of relations between two entities."""
    found = open_site(site).path(start, goal, hops=hops)
    if found is None:
        say(f"No chain of up to {counted(hops, 'relation')} joins them.", err=True)
        sys.exit(1)
    if as_json:
        print_json(*found)
        return
    for relation in found:
        say(describe(relation), bold=True)
        print_evidence(relation.evidence[0])
    if not found:
        say("They are the same entity.")


@click.command()
@site_argument
@click.argument("query")
@json_option
def sql(site: str, query: str, as_json: bool) -> None:
    """Run a SELECT over pages, links, entities, aliases, facts, relations and evidence."""
    result = open_site(site).sql(query)
    if not as_json:
        print_table(result.columns, (["" if cell is None else str(cell) for cell in row] for row in result.rows))
    elif len(set(result.columns)) < len(result.columns):
        raise click.UsageError("Two columns have the same name. Tell them apart with AS.")
    else:
        print_json(*(dict(zip(result.columns, row, strict=True)) for row in result.rows))


@click.command()
@site_argument
@click.argument("record", metavar="ID_OR_ENTITY")
@click.argument("predicate", required=False)
@as_of_option
@json_option
def explain(site: str, record: str, predicate: str | None, as_of: str | None, as_json: bool) -> None:
    """Show each quote, address and time behind a record, and what it superseded."""
    for each in open_site(site).explain(record, predicate, as_of=as_of):
        if as_json:
            print_json(each)
            continue
        others = [("In conflict with: ", r) for r in each.conflicts] + [("Superseded: ", r) for r in each.superseded]
        for label, shown in [("", each.record), *others]:
            say(f"{label}{describe(shown)}", bold=not label)
            retired = f", retired {shown.retired_at}" if shown.retired_at else ""
            say(f"  {shown.id}, by {shown.method} ({shown.confidence})", dim=True)
            say(f"  First seen {shown.first_seen}, last seen {shown.last_seen}{retired}", dim=True)
            for evidence in shown.evidence:
                print_evidence(evidence, f"  (read {evidence.retrieved_at})")
        say()


@click.command()
@site_argument
@click.option(
    "--only",
    type=click.Choice(["no_evidence", "conflicts", "orphaned_pins", "dangling", "stale", "single_source"]),
    help="List only this concern.",
)
@click.option(
    "--stale-days", type=click.IntRange(0), help="Days unconfirmed after which a record is stale. By default 90."
)
@click.option(
    "--limit", type=click.IntRange(0), default=20, show_default=True, help="The most to list of each concern."
)
@json_option
def audit(site: str, as_json: bool, **options: Any) -> None:
    """List conflicts, and records that are stale, dangling or have a single source.

    Exits 1 if a record has no evidence.
    """
    found = open_site(site).audit(**options)
    if as_json:
        print_json(*found.findings, {"counts": found.counts})
    for concern, number in {} if as_json else found.counts.items():
        listed = [finding for finding in found.findings if finding.concern == concern]
        say(f"{concern}: {number:,}{f' (the first {len(listed):,})' if 0 < len(listed) < number else ''}", bold=True)
        for finding in listed:
            print_finding(finding)
    if found.counts["no_evidence"]:
        sys.exit(1)


COMMANDS = [facts, path, sql, explain, audit]
