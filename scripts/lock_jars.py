"""Write trustgraph/server/jars.lock: every jar of the embedded server, as Maven resolves it, with its SHA-256.

Run `python scripts/lock_jars.py --neo4j VERSION` to change the server. It needs Maven; users of trustgraph don't.
Give coordinates and `--output` to lock another set, such as the server with a plugin.
"""

import argparse
import hashlib
import re
import subprocess
import tempfile
from pathlib import Path

NEO4J = "5.26.30"
BROWSER = "org.neo4j.client:neo4j-browser:5.24.0"
APOC = [f"org.neo4j.procedure:apoc-{part}:5.26.19" for part in ("core", "common")]
LOCK = Path(__file__).parent.parent / "trustgraph" / "server" / "jars.lock"
POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>trustgraph</groupId><artifactId>lock</artifactId><version>0</version><dependencies>{}</dependencies></project>"""
DEPENDENCY = "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>"
LISTED = re.compile(
    r"^\s*(?P<group>[\w.-]+):(?P<name>[\w.-]+):jar:(?:(?P<classifier>[\w.-]+):)?(?P<version>[\w.-]+)"
    r":(?:compile|runtime):(?P<file>.+?\.jar)",
    re.MULTILINE,
)


def resolve(roots: list[str]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pom.xml").write_text(POM.format("".join(DEPENDENCY.format(*root.split(":")) for root in roots)))
        options = ["-DincludeScope=runtime", "-DoutputAbsoluteArtifactFilename=true", "-DoutputFile=list.txt"]
        subprocess.run(["mvn", "--batch-mode", "--quiet", "dependency:list", *options], cwd=folder, check=True)
        return Path(folder, "list.txt").read_text()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("extra", nargs="*", help="group:artifact:version to resolve beside the server")
    parser.add_argument("--neo4j", default=NEO4J, metavar="VERSION", help=f"2026.04.0 at most; {NEO4J} by default")
    parser.add_argument("--output", type=Path, default=LOCK)
    arguments = parser.parse_args()
    lines = ["# Made by scripts/lock_jars.py. SHA-256, then group:artifact:version[:classifier], in class path order."]
    apoc = APOC if arguments.neo4j.startswith("5.26.") else []  # It fits only the release that it is named for.
    for jar in LISTED.finditer(resolve([f"org.neo4j:neo4j:{arguments.neo4j}", BROWSER, *apoc, *arguments.extra])):
        coordinates = ":".join(filter(None, jar.group("group", "name", "version", "classifier")))
        lines.append(f"{hashlib.sha256(Path(jar['file']).read_bytes()).hexdigest()} {coordinates}")
    arguments.output.write_text("\n".join(lines) + "\n")
    print(f"Locked {len(lines) - 1} jars in {arguments.output}")


if __name__ == "__main__":
    main()
