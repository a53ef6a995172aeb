"""The options that ask for a model, and the printing of what it costs and finds."""

from typing import TYPE_CHECKING

import click

from sitegraph.cli.output import counted, say, tally
from sitegraph.cli.shared import open_workspace, together

if TYPE_CHECKING:
    from sitegraph.records.events import Estimate, ModelReport, Usage
    from sitegraph.workspace import Workspace


model_options = together(
    click.option("--model", metavar="PROVIDER:NAME", help="Use this model, such as ollama:qwen3 or openai:gpt-5-mini."),
    click.option("--model-url", metavar="URL", help="The model's address, if it is not the provider's usual one."),
    click.option("--no-model", is_flag=True, help="Use no model, whatever the settings say."),
)
cap_options = together(
    click.option(
        "--max-input-tokens", type=click.IntRange(0), help="Send at most this many. The default is 2,000,000."
    ),
    click.option("--max-usd", type=click.FloatRange(0), help="Spend at most this many dollars."),
)
reading_options = together(
    model_options,
    click.option("--estimate", is_flag=True, help="Say what the model would read and cost, and call nothing."),
    cap_options,
    click.option("--max-model-pages", type=click.IntRange(0), help="Let the model read at most this many pages."),
    click.option("--max-sections", type=click.IntRange(0), help="Let the model read at most this many sections."),
    click.option("--glean", is_flag=True, help="Ask a second time for what the model missed, at twice the cost."),
    click.option(
        "--strict-subjects/--no-strict-subjects",
        default=None,
        help="A quote from a model or an import must name its subject.",
    ),
    click.option(
        "--deterministic/--no-deterministic", default=None, help="Refuse all model work on this site, from now on."
    ),
)


def workspace_with_model(
    model: str | None, model_url: str | None, no_model: bool
) -> tuple[Workspace, str | bool | None]:
    """The workspace, and the API's `model` argument.

    The person at the command line owns the keys, so these flags count as settings and not as a request's.
    """
    if no_model and (model or model_url):
        raise click.UsageError("--no-model goes with neither --model nor --model-url.")
    workspace = open_workspace(**({"model": model, "model_url": model_url} if model_url else {}))
    if model and not (model_url or workspace.settings.model):
        workspace = open_workspace(model=model)
    return workspace, False if no_model else model or (True if model_url else None)


def dollars(usd: float | None) -> str:
    return "price unknown" if usd is None else f"${usd:,.2f}" if usd >= 0.1 or not usd else f"${usd:.4f}"


def describe_estimate(estimate: Estimate) -> str:
    lines = [
        f"{estimate.model} can read {counted(estimate.sections, 'section')} on {counted(estimate.pages, 'page')}, "
        f"of which {estimate.cached_sections:,} are cached.",
        f"Estimate: {counted(estimate.planned_sections, 'section')} in {counted(estimate.calls, 'call')}, "
        f"{estimate.input_tokens:,} tokens in and about {estimate.output_tokens:,} out, {dollars(estimate.usd)}.",
    ]
    if estimate.uncapped_input_tokens > estimate.input_tokens:
        lines.append(f"With no cap: {estimate.uncapped_input_tokens:,} tokens in, {dollars(estimate.uncapped_usd)}.")
    if estimate.skipped:
        lines.append(f"Sections skipped: {tally(estimate.skipped)}.")
    if estimate.hostile_sections:
        lines.append(
            f"Instructions aimed at a model are withheld from {counted(estimate.hostile_sections, 'section')}."
        )
    return "\n".join(lines)


def describe_usage(usage: Usage) -> str:
    tokens = f"{usage.input_tokens:,} tokens in and {usage.output_tokens:,} out"
    return f"{counted(usage.calls, 'call')}, {tokens}, {dollars(usage.usd)}"


def print_report(report: ModelReport) -> None:
    if not report.calls:
        say(f"{'Model:':<10}no calls")
        return
    say(f"{'Model:':<10}{counted(report.read_sections, 'section')} in {describe_usage(report)}")
    say(f"{'':<10}{counted(report.accepted, 'claim')} accepted and {sum(report.rejected.values()):,} rejected")
    if report.bad_replies:
        say(f"{'':<10}Useless replies: {tally(report.bad_replies)}")
