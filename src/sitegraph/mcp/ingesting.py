"""The tools that build a site. They run in the server's own process, which follows the jobs."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from typing import Annotated

from msgspec import Meta

from sitegraph.errors import UsageError
from sitegraph.mcp.replies import Built, JobReply
from sitegraph.service import fields
from sitegraph.service.building import Order
from sitegraph.service.fields import Arguments, BuildChoices, Text
from sitegraph.service.job import Job
from sitegraph.service.jobs import Jobs

type Progress = Callable[[float, float | None, str], Awaitable[None]]
# Many clients give up on a call after 60 seconds.
type Wait = Annotated[int, Meta(ge=0, le=50, description="Seconds to wait for the build before returning its `job`.")]
type JobId = Annotated[Text, Meta(description="The `job` from `ingest_url` or `ingest_local`.")]

_WAIT = 25
_SECONDS_BETWEEN_REPORTS = 0.5


class _Ingest(BuildChoices, kw_only=True):
    model: Annotated[bool, Meta(description="Let the operator's model read the prose, which may cost money.")] = False
    wait: Wait = _WAIT

    async def build(self, source: str, jobs: Jobs, report: Progress) -> JobReply:
        options = self.given("url", "path", "wait") | {"model": self.model or None}
        return await _watch(await jobs.start(Order(source, options)), self.wait, report)


class IngestUrl(_Ingest, kw_only=True):
    """Crawl a website into a graph, or refresh one that was built before. It stays under the address's path, and obeys
    robots.txt. If it is not done within `wait` seconds it goes on in the background: call `job_status` with its `job`.
    """

    url: Annotated[Text, Meta(description="Where to start, such as https://docs.example.com/guide/.")]
    authorized: fields.Authorized | None = None
    headers: fields.Headers | None = None
    keep: fields.Keep | None = None

    async def follow(self, jobs: Jobs, report: Progress) -> JobReply:
        url = self.url.strip()
        url = url if "://" in url else f"https://{url}"
        if not url.lower().startswith(("http://", "https://")) or url.startswith("https:///"):
            raise UsageError("`url` takes an http or https address. For a folder, call ingest_local.")
        return await self.build(url, jobs, report)


class IngestLocal(_Ingest, kw_only=True):
    """Read a folder of docs, code or HTML into a graph, or refresh one that was built before. If it is not done within
    `wait` seconds it goes on in the background: call `job_status` with its `job`.
    """

    path: Annotated[Text, Meta(description="The folder. It must be under one that the server's operator allows.")]
    base_url: fields.BaseUrl | None = None
    keep: fields.Keep | None = None
    gitignore: fields.Gitignore | None = None

    async def follow(self, jobs: Jobs, report: Progress) -> JobReply:
        if "://" in self.path:
            raise UsageError("`path` takes a folder's path. For an address, call ingest_url.")
        # With a folder before it, a bare name cannot be taken for a site's.
        path = self.path if self.path.startswith("~") else os.path.join(os.curdir, self.path)  # noqa: PTH118
        return await self.build(path, jobs, report)


class JobStatus(Arguments, kw_only=True):
    """Wait for a build, and give its progress or its result."""

    job: JobId
    wait: Wait = _WAIT

    async def follow(self, jobs: Jobs, report: Progress) -> JobReply:
        return await _watch(await jobs.get(self.job), self.wait, report)


class CancelJob(Arguments, kw_only=True):
    """Stop a build. The site's last graph stays, and the next build goes on from the pages that were fetched."""

    job: JobId

    async def follow(self, jobs: Jobs, report: Progress) -> JobReply:
        job = await jobs.get(self.job)
        await job.cancel()
        return await _watch(job, 0, report)


async def _watch(job: Job, seconds: float, report: Progress) -> JobReply:
    clock = asyncio.get_running_loop().time
    deadline, reported = clock() + seconds, 0
    while job.status.is_open and clock() < deadline:
        # Progress must only grow, and each stage counts anew, so it is the number of events.
        if job.count > reported:
            await report(reported := job.count, None, job.status.progress)
        await job.wait(min(_SECONDS_BETWEEN_REPORTS, deadline - clock()))
    if job.error:
        raise job.error
    status = job.status
    reply = JobReply(job=status.job, state=status.state, site=status.site)
    if status.summary:
        reply.verdict, reply.result = status.summary.verdict, Built.of(status.summary)
        reply.hint = f"Call search or ask with site={status.site!r}."
    elif status.is_open:
        reply.progress, reply.hint = status.progress, f"Call job_status with job={status.job!r}."
    else:
        reply.hint = "Call ingest_url or ingest_local again to go on from where it stopped."
    return reply
