"""Listing, creating and deleting libraries."""

from contextlib import closing

from retrieval.errors import IndexFailedError, InputError, StoreError
from retrieval.resources import Stores, refuse_if_read_only
from retrieval.settings import Settings
from retrieval.stores.catalog import Catalog
from retrieval.stores.connections import Connector, own_uid
from retrieval.stores.folder import LibraryFolder, library_names


def existing_folder(settings: Settings, name: str) -> LibraryFolder:
    folder = LibraryFolder.named(settings.home, name)
    if not folder.catalog.exists():
        others = ", ".join(library_names(settings.home)) or "none"
        raise InputError(f"There is no library called {name!r} in {settings.home} (libraries: {others}).")
    return folder


def refuse_existing(settings: Settings, name: str) -> None:
    if LibraryFolder.named(settings.home, name).catalog.exists():
        raise InputError(f"There is a library called {name!r} already. Choose another name.")


def create_library(settings: Settings, name: str) -> None:
    refuse_if_read_only(settings)
    refuse_existing(settings, name)
    Stores(name, settings).close()


def delete_library(settings: Settings, name: str, *, force: bool = False) -> list[str]:
    """Gives notices of what was left on servers. Without `force`, a server that is down stops the deletion."""
    refuse_if_read_only(settings)
    folder = existing_folder(settings, name)
    with folder.alone():
        notices = clear_servers(folder, settings, force=force)
        folder.delete()
    return notices


def clear_servers(folder: LibraryFolder, settings: Settings, *, force: bool) -> list[str]:
    """Drop a closed library's collections and graph, and give notices of any that stay."""
    try:
        with closing(Catalog(folder.catalog)) as catalog:
            uid = own_uid(catalog)
            with catalog.snapshot() as tables:
                indexed = tables.meta.get("indexed")
    except StoreError as error:
        if not force:
            raise StoreError(f"{error} To delete it anyway, run `hoplight libraries delete --force`.") from error
        return ["Its catalog could not be read, so any indexes that it had on a server were left there."]
    connector = Connector(folder, settings, uid)
    try:
        connector.drop_from_servers()
    except IndexFailedError as error:
        if not force:
            raise IndexFailedError(
                f"{error} The library was kept. `hoplight libraries delete --force` deletes it without its server."
            ) from error
        return [f"Its indexes, whose names end in {uid}, were left on a server. {error}"]
    return left_behind(connector, indexed["location"], uid) if indexed else []


def left_behind(connector: Connector, old_location: str, uid: str) -> list[str]:
    return [
        f"The old index in {server} was left there, since the settings do not name that server. Its names end in {uid}."
        for server in connector.servers_left_behind(old_location)
    ]
