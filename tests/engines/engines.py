"""Starts each engine, loads tables into it, and runs SQL there."""

import csv
import io
import json
import os
import pwd
import secrets
import shutil
import socket
import subprocess
import tempfile
from abc import ABC, abstractmethod
from pathlib import Path

from tables import Table

# Unlike any case's zone, so SQL that leans on the session's zone gives wrong days.
SESSION_ZONE = "America/Los_Angeles"


class Engine(ABC):
    dialect: str
    types: dict[str, str]

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def quote(self, name: str) -> str:
        return '"' + name.replace('"', '""') + '"'

    def typed_columns(self, table: Table) -> str:
        """The select list that turns text columns c0, c1… into the table's own."""
        plain, structs = [], {}
        for place, (name, kind) in enumerate(table.columns.items()):
            value = f"CAST(c{place} AS {self.types[kind]})"
            if table.nested and "." in name:
                outer, inner = name.split(".")
                structs.setdefault(outer, {})[inner] = value
            else:
                plain.append(f"{value} AS {self.quote(name)}")
        return ", ".join(plain + [f"{self.struct(fields)} AS {self.quote(name)}" for name, fields in structs.items()])

    def as_json_lines(self, table: Table) -> Path:
        path = self.folder / f"{secrets.token_hex(4)}.jsonl"
        records = ({f"c{place}": value for place, value in enumerate(row)} for row in table.rows)
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        return path

    @abstractmethod
    def struct(self, fields: dict[str, str]) -> str: ...

    @abstractmethod
    def load(self, table: Table) -> None: ...

    @abstractmethod
    def pairs(self, query: str) -> dict[str, str]:
        """The result of a query with two columns of text. Null is empty."""

    @abstractmethod
    def save(self, query: str) -> list[Path]:
        """Saves a result in the way that the counting query's comment suggests."""

    @abstractmethod
    def stop(self) -> None: ...


class DuckDb(Engine):
    dialect = "duckdb"
    types = {
        "text": "TEXT", "double": "DOUBLE", "float": "FLOAT", "decimal": "DECIMAL(9, 3)", "integer": "BIGINT",
        "boolean": "BOOLEAN", "instant": "TIMESTAMPTZ", "local": "TIMESTAMP", "date": "DATE",
    }  # fmt: skip

    def __init__(self, folder: Path) -> None:
        import duckdb

        super().__init__(folder)
        self.connection = duckdb.connect(config={"autoinstall_known_extensions": False})
        self.connection.execute(f"SET TimeZone = '{SESSION_ZONE}'")

    def struct(self, fields: dict[str, str]) -> str:
        return "{" + ", ".join(f"'{name}': {value}" for name, value in fields.items()) + "}"

    def load(self, table: Table) -> None:
        texts = {f"c{place}": "TEXT" for place in range(len(table.columns))}
        source = f"read_json('{self.as_json_lines(table)}', columns = {texts})"
        self.connection.execute(f"CREATE TABLE {self.quote(table.name)} AS SELECT {self.typed_columns(table)} FROM {source}")

    def pairs(self, query: str) -> dict[str, str]:
        return {key: value or "" for key, value in self.connection.execute(query).fetchall()}

    def save(self, query: str) -> list[Path]:
        path = self.folder / "counts.csv"
        self.connection.execute(f"COPY ({query}) TO '{path}'")
        return [path]

    def stop(self) -> None:
        self.connection.close()


class Spark(Engine):
    dialect = "spark"
    types = DuckDb.types | {"text": "STRING", "instant": "TIMESTAMP", "local": "TIMESTAMP_NTZ"}

    def __init__(self, folder: Path) -> None:
        from pyspark.sql import SparkSession

        super().__init__(folder)
        os.environ.update(SPARK_LOCAL_IP="127.0.0.1", SPARK_LOCAL_HOSTNAME="localhost")
        settings = {
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.log.level": "OFF",
            "spark.local.dir": str(folder / "scratch"),
            "spark.sql.ansi.enabled": "true",
            "spark.sql.session.timeZone": SESSION_ZONE,
            "spark.sql.shuffle.partitions": "2",
            "spark.sql.warehouse.dir": str(folder / "tables"),
        }
        self.session = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()

    def quote(self, name: str) -> str:
        return "`" + name.replace("`", "``") + "`"

    def struct(self, fields: dict[str, str]) -> str:
        return "named_struct(" + ", ".join(f"'{name}', {value}" for name, value in fields.items()) + ")"

    def load(self, table: Table) -> None:
        schema = ", ".join(f"c{place} STRING" for place in range(len(table.columns)))
        self.session.read.json(str(self.as_json_lines(table)), schema).createOrReplaceTempView("texts")
        typed = self.session.sql(f"SELECT {self.typed_columns(table)} FROM texts")
        typed.localCheckpoint().createTempView(self.quote(table.name))

    def pairs(self, query: str) -> dict[str, str]:
        return {key: value or "" for key, value in self.session.sql(query).collect()}

    def save(self, query: str) -> list[Path]:
        self.session.sql(query).write.parquet(str(self.folder / "counts"), mode="overwrite")
        return sorted((self.folder / "counts").glob("*.parquet"))

    def stop(self) -> None:
        self.session.stop()


class Postgres(Engine):
    dialect = "postgres"
    types = DuckDb.types | {"double": "FLOAT8", "float": "FLOAT4"}

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        servers = Path("/usr/lib/postgresql").glob("*/bin/initdb")
        self.programs = max(servers, key=lambda path: float(path.parts[-3])).parent
        # The server refuses to run as root, and root's folders may be closed to anyone else.
        self.owner = pwd.getpwnam("nobody").pw_uid if os.geteuid() == 0 else None
        self.home = Path(tempfile.mkdtemp(prefix="cutline-postgres-"))
        password = secrets.token_hex(16)
        (self.home / "password").write_text(password)
        if self.owner is not None:
            for path in (self.home, self.home / "password"):
                os.chown(path, self.owner, -1)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self.environment = {
            "PGHOST": "127.0.0.1", "PGPORT": str(port), "PGUSER": "tester", "PGPASSWORD": password,
            "PGDATABASE": "postgres", "PGTZ": SESSION_ZONE, "PGCLIENTENCODING": "UTF8",
        }  # fmt: skip
        self.manage("initdb", "-U", "tester", "-A", "scram-sha-256", "--pwfile=password", "-E", "UTF8", "--locale=C", "-N")
        options = f"-h 127.0.0.1 -p {port} -c unix_socket_directories= -c fsync=off"
        self.manage("pg_ctl", "start", "--wait", "--log=log", "-o", options)

    def manage(self, program: str, *arguments: str) -> None:
        command = [self.programs / program, "-D", "data", *arguments]
        subprocess.run(command, cwd=self.home, user=self.owner, env={}, check=True, stdout=subprocess.DEVNULL)

    def psql(self, script: str) -> str:
        command = [self.programs / "psql", "--csv", "-X", "-q", "-v", "ON_ERROR_STOP=1", "-f", "-"]
        done = subprocess.run(command, input=script.encode(), env=self.environment, capture_output=True)
        if done.returncode:
            raise RuntimeError(done.stderr.decode())
        return done.stdout.decode()

    def struct(self, fields: dict[str, str]) -> str:
        return "jsonb_build_object(" + ", ".join(f"'{name}', {value}" for name, value in fields.items()) + ")"

    def load(self, table: Table) -> None:
        texts = ", ".join(f"c{place} TEXT" for place in range(len(table.columns)))
        records = ",".join(self.as_json_lines(table).read_text().splitlines())
        source = f"json_to_recordset($rows$[{records}]$rows$) AS texts({texts})"
        self.psql(f"CREATE TABLE {self.quote(table.name)} AS SELECT {self.typed_columns(table)} FROM {source}")

    def pairs(self, query: str) -> dict[str, str]:
        return {key: value for key, value in list(csv.reader(io.StringIO(self.psql(query))))[1:]}

    def save(self, query: str) -> list[Path]:
        path = self.folder / "counts.csv"
        path.write_bytes(self.psql(query).encode())
        return [path]

    def stop(self) -> None:
        self.manage("pg_ctl", "stop", "--wait", "--mode=fast")
        shutil.rmtree(self.home)


ENGINES: dict[str, type[Engine]] = {engine.dialect: engine for engine in (DuckDb, Postgres, Spark)}
