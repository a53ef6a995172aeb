"""The table of tools, and how a call to one is carried out."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from sitegraph.errors import BusyError, JobBusyError, NotFoundError, SitegraphError
from sitegraph.mcp import extracting, ingesting, reading, rendering, replies
from sitegraph.service.errors import OverloadedError, reworded
from sitegraph.service.fields import Arguments, parse
from sitegraph.service.service import Service

if TYPE_CHECKING:
    from sitegraph.service.desk import Desk

_COMMAND_ADVICE = re.compile(r" (?:Make one with )?`sitegraph [^`]*`[^.`]*\.$")
_NEXT_CALLS = {
    "There is no site": "Call list_sites, or build one with ingest_url or ingest_local.",
    "has no finished build": "Call job_status if it is being built. Otherwise call ingest_url or ingest_local again.",
    "has no section": "Call get_page with no `section` for the whole page.",
    "has no entity": "Call search to find its name, or find_facts with a `type`.",
    "has no page": "Call search to find the page's `url`.",
    "was not read": "Call search to find another page.",
    "There is no job": "Call list_sites to see whether the site was built.",
    "no section with this id": "Call next_sections for the current ids.",
    "is neither a site nor a folder": "Call ingest_local with a folder that exists.",
}
"""By what the API's message says."""


@dataclass(frozen=True)
class Tool:
    title: str
    arguments: type[Arguments]
    reply: type[replies.Reply]
    writes: bool = False
    fetches: bool = False
    is_slow: bool = False
    """It may take seconds, and so must not hold up searches."""

    async def call(self, service: Service, values: object, report: ingesting.Progress) -> object:
        request: Any = parse(self.arguments, values)
        if self.reply is replies.JobReply:
            return await request.follow(service.jobs, report)
        return await (service.slow if self.is_slow else service.quick).call(run, request)


TOOLS = {
    "list_sites": Tool("List sites", reading.ListSites, replies.Sites),
    "site_stats": Tool("Describe a site", reading.SiteStats, replies.SiteStats),
    "search": Tool("Search a site", reading.Search, replies.Hits),
    "ask": Tool("Ask a site", reading.Ask, replies.Answered),
    "get_page": Tool("Read a page", reading.GetPage, replies.PageText),
    "neighbors": Tool("List linked pages", reading.Neighbors, replies.Neighbors),
    "get_entity": Tool("Look up an entity", reading.GetEntity, replies.Entities),
    "find_facts": Tool("Find facts", reading.FindFacts, replies.Statements),
    "check_quote": Tool("Check a quote", reading.CheckQuote, replies.QuoteVerdict),
    "changes": Tool("List changes", reading.Changes, replies.Changes, is_slow=True),
    "ingest_url": Tool("Build from a website", ingesting.IngestUrl, replies.JobReply, writes=True, fetches=True),
    "ingest_local": Tool("Build from a folder", ingesting.IngestLocal, replies.JobReply, writes=True),
    "job_status": Tool("Follow a build", ingesting.JobStatus, replies.JobReply),
    "cancel_job": Tool("Stop a build", ingesting.CancelJob, replies.JobReply, writes=True),
    "render_site": Tool("Draw a site", rendering.RenderSite, rendering.Rendered, writes=True, is_slow=True),
    "next_sections": Tool("Take unread sections", extracting.NextSections, replies.Sections, is_slow=True),
    "submit_claims": Tool("Submit claims", extracting.SubmitClaims, replies.Submitted, writes=True, is_slow=True),
}


def run(desk: Desk, request: Any) -> object:
    return request.run(desk)


def advised(error: SitegraphError) -> str:
    """The error's message, with the tool to call next in place of any command to run."""
    message = reworded(_COMMAND_ADVICE.sub("", str(error)))
    match error:
        case JobBusyError():
            advice = f"Call job_status with job={error.job!r}."
        case OverloadedError():
            advice = "Call job_status with one of them, then try again."
        case BusyError():
            advice = "Call this again in a while. Meanwhile, search and ask still work."
        case NotFoundError():
            advice = next((call for said, call in _NEXT_CALLS.items() if said in message), "")
        case _:
            advice = ""
    return f"{message} {advice}".rstrip()
