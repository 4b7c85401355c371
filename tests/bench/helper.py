"""The benchmark's C half, which measures one case for each line that it is sent."""

import json
import os
import subprocess

from report import Row


class Helper:
    def __init__(self, program: str, **environment: str) -> None:
        self.process = subprocess.Popen(
            [program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
            env=os.environ | environment,
        )

    def ask(self, kind: str, **options: object) -> Row:
        assert self.process.stdin and self.process.stdout
        fields = "".join(f',{name}=(string)"{value}"' for name, value in options.items())
        print(f"{kind}{fields};", file=self.process.stdin, flush=True)
        reply: Row = json.loads(self.process.stdout.readline())
        return reply

    def close(self) -> None:
        self.process.communicate()
        assert self.process.returncode == 0
