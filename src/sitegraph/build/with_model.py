"""A build in which a model reads the prose. The keyless graph is complete, and in use, before the first call."""

import time
from dataclasses import replace

from msgspec import structs

from sitegraph.build.inputs import Proposed
from sitegraph.build.model_calls import Calls
from sitegraph.build.model_plan import Order, Plan
from sitegraph.build.model_routes import plan_routing
from sitegraph.build.runner import Build
from sitegraph.errors import ModelError
from sitegraph.llm.extraction import instructions
from sitegraph.records.events import BuildEvent, Estimated, Finished, ModelReport, Summary
from sitegraph.records.ids import digest
from sitegraph.store import proposals, runs


async def build_with_model(build: Build, order: Order) -> Summary:
    """The caller holds the site's lock."""
    started, store = time.perf_counter(), build.store

    def pass_on(event: BuildEvent) -> None:
        if not isinstance(event, Finished):
            build.listener(event)

    system = instructions(build.schema())
    build, order = replace(build, has_model=True), replace(order, ledger=build.crew.ledger)
    summary = await replace(build, listener=pass_on).run()
    with store.session() as session:
        plan = Plan(session, order, system)
        routing = list(plan_routing(session)) if build.options.relations == "llm" else []
    estimate = plan.estimate(build.settings, [order.tokens_in(each.prompt) for each in routing])
    build.listener(Estimated(estimate))
    report = ModelReport(estimate=estimate, usd=None if order.price is None else 0.0)
    calls = Calls(build, order, system, summary.run, report)
    if not order.estimate_only:
        with store.session(write=True) as session:
            for page, section, key in plan.reusable:
                proposals.save(session, page, "model", section, proposals.cached_reply(session, key))
        await calls.make(plan, routing)
        with store.session(write=True) as session:
            proposals.drop_replaced(session, plan.sections_by_page)
        summary = await _add_to_graph(replace(build, listener=pass_on, crawl=False, embedding=None), summary)
        build.relate_again(summary)
        summary.notes += _notes(report, order)
        if left := sum(len(each.pages) for each in routing) - report.routed_pages:
            summary.notes.append(f"The model did not route {left:,} pages, which keep all their types of relation.")
    summary.model, summary.seconds = report, round(time.perf_counter() - started, 2)
    with store.session(write=True) as session:
        runs.revise_summary(session, summary)
    if error := calls.meter.error:
        raise ModelError(f"{error} {store.name} is built, with the {_done(report)} that the model has read.")
    build.listener(Finished(summary))
    return summary


async def _add_to_graph(build: Build, first: Summary) -> Summary:
    """A second run, which readers switch to when it is whole. Its summary tells of the build as one."""
    with build.store.session() as session:
        if digest(Proposed.of(session, build.options)) == runs.current_state(session)[1]:
            return first
    second = await build.run()
    kept = {name: getattr(first, name) for name in ("page_changes", "notes", "rules_changed")}
    return structs.replace(second, continues=first.run, **kept)


def _done(report: ModelReport) -> str:
    return f"{report.estimate.cached_sections + report.read_sections:,} of {report.estimate.sections:,} sections"


def _notes(report: ModelReport, order: Order) -> list[str]:
    notes = []
    if report.cap:
        flag = f"--{report.cap.replace('_', '-')}"
        advice = "The same command reads on." if report.calls else "It leaves no room for a call at its longest reply."
        notes.append(f"The model stopped at {flag}, having read {_done(report)}. {advice}")
    if report.failed_sections:
        notes.append(
            f"{order.model} gave no usable reply for {report.failed_sections:,} sections. The next build retries."
        )
    return notes
