"""The commands that make and unmake sites."""

import sys
from typing import TYPE_CHECKING, Any

import click

from sitegraph.cli.models import print_report, reading_options, workspace_with_model
from sitegraph.cli.output import counted, print_json, print_table, say, tally
from sitegraph.cli.shared import credential_options, json_option, open_workspace, site_argument

if TYPE_CHECKING:
    from sitegraph.build.reading import Reading
    from sitegraph.build.single import Unread
    from sitegraph.records.events import Summary
    from sitegraph.records.graph import AnyStatement


@click.command()
@click.argument("source")
@click.option("--name", help="The site's name. By default, the host or the folder's name.")
@click.option("--base-url", metavar="URL", help="The address that a folder's root stands for.")
@click.option("--max-pages", type=click.IntRange(1), help="Read at most this many pages. A crawl's default is 5,000.")
@click.option("--max-depth", type=click.IntRange(0), help="Go at most this many links from the start.")
@click.option("--include", multiple=True, metavar="GLOB", help="Read only the paths that match.")
@click.option("--exclude", multiple=True, metavar="GLOB", help="Leave out the paths that match.")
@click.option("--keep", multiple=True, metavar="GLOB", help="Read these paths although they seem to be noise or traps.")
@click.option("--gitignore/--no-gitignore", default=None, help="Honour a folder's .gitignore files, as by default.")
@click.option("--relations", metavar="TYPES", help="Relations to derive between pages: auto, llm, all, off or a list.")
@click.option("--authorized/--no-authorized", default=None, help="The site is yours: no robots.txt and no delays.")
@credential_options
@click.option(
    "--header-env",
    multiple=True,
    metavar="NAME=VARIABLE",
    help="The same, for a header whose value is in a SITEGRAPH_SECRET_* variable. The site keeps the variable's name.",
)
@click.option(
    "--schema", type=click.Path(exists=True, dir_okay=False), help="Allow only this file's types and predicates."
)
@click.option("--decisions", type=click.Path(dir_okay=False), help="Keep the owner's decisions in this file.")
@click.option("--embed/--no-embed", default=None, help="Also search by meaning, or stop doing so.")
@click.option("--embed-model", metavar="NAME", help="An ONNX model's folder or Hub name, or a model at --embed-url.")
@click.option("--embed-url", metavar="URL", help="An OpenAI-compatible endpoint, such as http://localhost:8080/v1.")
@reading_options
@click.option("--reset-options", is_flag=True, help="Forget the options that the site was built with.")
@click.option("--no-crawl", is_flag=True, help="Fetch nothing, and make the graph again from the snapshots.")
@click.option("--allow-loss", is_flag=True, help="Go on even if over half of the site's pages would be lost.")
@click.option("--queue", is_flag=True, help="Leave it to `sitegraph worker`. This needs PostgreSQL.")
@click.option("--wait", is_flag=True, help="With --queue, show its progress until it ends.")
@json_option
def build(source: str, as_json: bool, no_crawl: bool, queue: bool, wait: bool, **options: Any) -> None:
    """Build a site from an address, a folder or a WARC file, or refresh it.

    A refresh takes the site's name too, and keeps the options of its last build.
    """
    from sitegraph.cli.progress import show_progress

    options |= {globs: options[globs] or None for globs in ("include", "exclude", "keep")}
    options |= {"header_env": dict(each.partition("=")[::2] for each in options["header_env"]) or None}
    if queue:
        return _enqueue(source, as_json, wait, crawl=not no_crawl, **options)
    workspace, options["model"] = workspace_with_model(*map(options.pop, ("model", "model_url", "no_model")))
    try:
        with show_progress(as_json) as listener:
            summary = workspace.build(source, crawl=not no_crawl, on_event=listener, **options)
    except KeyboardInterrupt:
        say("Stopped. Run the same command to go on from what was fetched.", err=True)
        sys.exit(130)
    return print_result(summary, as_json, options["estimate"])


def _enqueue(source: str, as_json: bool, wait: bool, no_model: bool, **options: Any) -> None:
    from sitegraph.cli.progress import show_progress

    workspace = open_workspace()
    status = workspace.enqueue(source, **options | ({"model": False} if no_model else {}))
    if wait:
        try:
            with show_progress(as_json) as listener:
                summary = workspace.follow(status.job, listener)
        except KeyboardInterrupt:
            workspace.cancel(status.job)
            say("Cancelled. Run the same command to go on from what was fetched.", err=True)
            sys.exit(130)
        print_result(summary, as_json, options["estimate"])
    elif as_json:
        print_json(status)
    else:
        say(f"The build of {status.site} is queued as job {status.job}. {status.notice}".rstrip())
        say(f"\nNext: sitegraph follow {status.job}")


def print_result(summary: Summary, as_json: bool, is_estimate: bool = False) -> None:
    if as_json:
        print_json(summary)
        return
    print_summary(summary)
    changes = summary.page_changes
    is_refresh = changes["added"] < summary.pages
    if is_estimate:
        say("\nNext: the same command without --estimate")
    elif is_refresh and changes["added"] + changes["changed"] + changes["removed"]:
        say(f"\nNext: sitegraph diff {summary.site}")
    else:
        say(f'\nNext: sitegraph ask {summary.site} "your question"')


def print_summary(summary: Summary) -> None:
    say(f"{summary.site} is {summary.verdict}: {summary.reason}.", bold=True)
    sizes = [
        counted(summary.pages, "page"),
        counted(summary.links, "link"),
        counted(summary.entities, "entity", "entities"),
    ]
    sizes += [counted(summary.facts, "fact"), counted(summary.relations, "relation")]
    say(f"{', '.join(sizes)}. Run {summary.run} took {summary.seconds:.1f} s.")
    changes = {change: number for change, number in summary.page_changes.items() if number}
    lines = {
        "Pages": tally(changes) or "none changed" if changes != {"added": summary.pages} else "",
        "Found by": tally(summary.found_by),
        "Derived": tally(summary.derived),
        "Skipped": tally(summary.skipped),
        "Rejected": tally(summary.rejected),
    }
    for label, text in lines.items():
        if text:
            say(f"{label + ':':<10}{text}")
    if summary.model:
        print_report(summary.model)
    if summary.unresolved:
        references = counted(summary.unresolved, "reference")
        say(f"{'Broken:':<10}{references} with no such file. `sitegraph unresolved {summary.site}` lists them.")
    for note in summary.notes:
        say(f"{'Note:':<10}{note}")
    say(f"{'Audit:':<10}{', '.join(f'{number:,} {concern}' for concern, number in summary.audit.items())}")


@click.command()
@click.argument("pages", metavar="FILE_OR_URL...", nargs=-1, required=True)
@credential_options
@json_option
def read(pages: tuple[str, ...], headers: dict[str, str], cookies: str | None, as_json: bool) -> None:
    """Print single pages as Markdown, with their facts, and store nothing."""
    from sitegraph.build.single import Unread
    from sitegraph.records.graph import spelt_out

    failures = 0

    def show(page: Reading | Unread) -> None:
        nonlocal failures
        failures += isinstance(page, Unread)
        if as_json:
            print_json(page)
        if isinstance(page, Unread):
            say(f"Cannot read {page.url}: {page.error}", err=True)
        elif not as_json:
            say(f"{page.markdown}\n")
            statements: list[AnyStatement] = [*page.facts, *page.relations]
            if statements:
                say("---\n")
                print_table(
                    ["subject", "predicate", "value"], ([s.subject_name, s.predicate, spelt_out(s)] for s in statements)
                )

    open_workspace().read(*pages, headers=headers, cookies=cookies, on_page=show)
    if failures == len(pages):
        sys.exit(1)


@click.command()
@json_option
def sites(as_json: bool) -> None:
    """List the sites."""
    found = open_workspace().sites()
    if as_json:
        print_json(*found)
    elif not found:
        say("There are no sites yet. Make one with `sitegraph build ADDRESS`.")
    else:
        rows = (
            [site.name, site.summary.pages, site.summary.facts, site.summary.verdict, site.built_at, site.source]
            if site.summary
            else [site.name, "", "", "unreadable" if site.error else "unfinished", "", site.error or site.source]
            for site in found
        )
        print_table(["site", "pages", "facts", "verdict", "built", "source"], rows)


@click.command()
@site_argument
@json_option
def remove(site: str, as_json: bool) -> None:
    """Delete a site, with its snapshots and history. Its decisions file stays."""
    name = open_workspace().remove(site)
    if as_json:
        print_json({"removed": name})
    else:
        say(f"Removed {name}.")


@click.command()
@json_option
def config(as_json: bool) -> None:
    """Show each setting, and where its value comes from."""
    settings = open_workspace().config()
    if as_json:
        print_json(*settings)
    else:
        print_table(["setting", "value", "from"], ([each.name, str(each.value), each.origin] for each in settings))


COMMANDS = [build, read, sites, remove, config]
