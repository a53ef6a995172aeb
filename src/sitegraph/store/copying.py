"""Copy a site from one database to another, with its history, its snapshots and the owner's files."""

from sqlalchemy import func, select, true, update

from sitegraph.store import vectors
from sitegraph.store.catalog import Catalog
from sitegraph.store.session import Session
from sitegraph.store.site_store import SiteStore
from sitegraph.store.tables import metadata, pages, sites


def copy_site(original: SiteStore, destination: Catalog) -> None:
    options = original.options()

    def fill(copy: Session) -> None:
        with original.session() as session:
            copy.database.make_room(copy.connection, session.scalar(select(func.count()).where(session.ours(pages))))
            row = session.rows(select(sites).where(sites.c.id == session.site))[0]._asdict()
            del row["id"], row["name"]
            copy.execute(update(sites).where(sites.c.id == copy.site).values(row))
            for table in metadata.tables.values():
                if table is not sites:
                    rows = session.stream(select(*list(table.c)[1:]).where(session.ours(table)))
                    copy.insert(table, map(tuple, rows))
        copy.database.full_text.add(copy, true())
        vectors.hand_over(copy)
        for kind, path in (("decisions", options.decisions), ("schema", options.schema)):
            if kind == "decisions" or path:
                text, file = original.database.owners_file(kind, path).read(), copy.database.owners_file(kind, path)
                file.adopt()
                file.write(_keeping(file.read(), text) if kind == "decisions" else text)

    with original.lock():
        destination.create_like(original, fill)


def _keeping(left: str, text: str) -> str:
    """A removed site leaves its decisions. They must neither bear on the copy nor be lost."""
    if left in text:
        return text
    remarks = ("Left by an earlier site of this name:", *left.splitlines())
    return f"{text}\n" + "".join(f"# {line}\n" for line in remarks)
