"""Forget old history."""

from sqlalchemy import and_, delete, select, tuple_, update

from sitegraph.store.cache import drop_unused
from sitegraph.store.session import Session
from sitegraph.store.tables import entities, facts, links, pages, quotes, relations, sites


def prune_history(session: Session, oldest: int) -> int:
    """Delete what no run from `oldest` on needs. Returns the oldest run that is left."""
    oldest = max(oldest, session.site_value(sites.c.oldest_run))
    for table in (entities, facts, relations, links, pages):
        is_past = and_(session.ours(table), table.c.end_run <= oldest)
        if table is pages:
            # A pinned fact can still cite a page that is gone.
            is_cited = pages.c.url.in_(select(quotes.c.url).where(session.ours(quotes)))
            is_past &= ~(pages.c.retired_run.is_not(None) & is_cited)
        elif table is not links:
            ended = select(table.c.id, table.c.begin_run).where(is_past)
            session.execute(
                delete(quotes).where(session.ours(quotes), tuple_(quotes.c.record, quotes.c.begin_run).in_(ended))
            )
        session.execute(delete(table).where(is_past))
    drop_unused(session)
    session.execute(update(sites).where(sites.c.id == session.site).values(oldest_run=oldest))
    return oldest
