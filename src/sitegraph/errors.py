"""The errors that sitegraph raises. Each message names the cause in one line, and what to do next."""


class SitegraphError(Exception):
    """The root of every error that sitegraph raises on purpose."""

    code = ""
    """The name that the node format gives to this error, if it gives one."""


class UsageError(SitegraphError):
    """An argument, a setting or a file of the user's cannot be used as it is."""


class NotFoundError(SitegraphError):
    """No site, page, run or record goes by the given name."""


class BusyError(SitegraphError):
    """Another process is changing the same site."""


class JobBusyError(BusyError):
    """A job that can be followed is building the site, or waits to."""

    def __init__(self, site: str, job: str) -> None:
        super().__init__(site, job)
        self.site, self.job = site, job

    def __str__(self) -> str:
        return f"{self.site} is being built already, as job {self.job}."


class BuildError(SitegraphError):
    """A build stopped. The site's last complete graph is as it was."""


class StoreError(SitegraphError):
    """The database cannot be read or written."""


class UnreachableError(StoreError):
    """The database server is away, perhaps only for a moment."""


class RefusedError(SitegraphError):
    """The server's operator has not allowed it."""


class ModelError(SitegraphError):
    """A model cannot be loaded, or its endpoint does not answer as it should."""


class NotVerifiedError(SitegraphError):
    """Nobody has proved that they control the site's domain."""

    code = "website.not_verified"


class PublishConflictError(BusyError):
    """Another process is publishing the same node."""

    code = "publish.conflict"


class IncompleteVersionError(StoreError):
    """A node's new version lacks a file, so the old one stays."""

    code = "publish.atomic_conflict"


class PageError(SitegraphError):
    """One page cannot be had or read. A build records this and goes on."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(reason, detail)
        self.reason = reason
        """The short name under which the page is counted, such as `too_large`."""
        self.detail = detail

    def __str__(self) -> str:
        return self.detail
