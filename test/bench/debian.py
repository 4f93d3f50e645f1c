"""Fetches packages from the machine's Debian mirror without touching the system's apt state."""

from pathlib import Path

from support.process import Failure, fresh_folder, locked, run


class Debian:
    def __init__(self, state: Path) -> None:
        self.state = state
        self.updated = False

    def unpack_source(self, package: str, target: Path) -> None:
        with locked(self.state / "lock"):
            downloads = self.download(["source", "--download-only", package])
            run(["dpkg-source", "--no-copy", "-x", next(downloads.glob("*.dsc")), target])

    def unpack_binary(self, package: str, target: Path) -> None:
        with locked(self.state / "lock"):
            downloads = self.download(["download", package])
            run(["dpkg-deb", "-x", next(downloads.glob("*.deb")), target])

    def download(self, arguments: list[str]) -> Path:
        if not self.updated:
            self.update()
        downloads = fresh_folder(self.state / "downloads")
        run([*self.apt_get(), *arguments], cwd=downloads)
        return downloads

    def update(self) -> None:
        # The security archive is left out: it drops a version as soon as there is a newer one.
        targets = run(["apt-get", "indextargets", "--format", "$(REPO_URI) $(RELEASE) $(COMPONENT)",
                       "Created-By: Packages", "Label: Debian"])
        archives = sorted(set(targets.output.decode().splitlines()))
        if not archives:
            raise Failure("apt knows no Debian archive; run `apt-get update` first")
        for folder in ("lists/partial", "cache/archives/partial", "parts"):
            (self.state / folder).mkdir(parents=True, exist_ok=True)
        (self.state / "sources.list").write_text(
            "".join(f"deb {archive}\ndeb-src {archive}\n" for archive in archives))
        run([*self.apt_get(), "update"])
        self.updated = True

    def apt_get(self) -> list[str]:
        places = {"Etc::SourceList": "sources.list", "Etc::SourceParts": "parts",
                  "State::Lists": "lists", "Cache": "cache"}
        return ["apt-get", *(f"-oDir::{key}={self.state / name}" for key, name in places.items())]
