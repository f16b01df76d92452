"""Runs wick view, and asks it what a page would."""
import contextlib
import http.client
import json
import signal
from urllib.parse import urlencode, urlsplit


class Viewer:
    def __init__(self, process):
        self.process = process
        self.url = process.stdout.readline().strip()
        assert self.url, process.stderr.read()
        self.port, self.root = urlsplit(self.url).port, urlsplit(self.url).path

    def fetch(self, path, method="GET", **headers):
        """The response, with its whole body as `text`."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=400)
        with contextlib.closing(connection):
            connection.request(method, path, headers=headers)
            response = connection.getresponse()
            response.text = response.read().decode()
            return response

    def ask(self, name, status=200, method="GET", **parameters):
        response = self.fetch(f"{self.root}api/{name}?{urlencode(parameters)}", method)
        assert response.status == status, response.text
        return json.loads(response.text)

    def refusal(self, name, method="GET", **parameters):
        return self.ask(name, 400, method, **parameters)["error"]


@contextlib.contextmanager
def viewing(wick, *arguments, opens=False, ending=signal.SIGTERM, **options):
    """The server must end cleanly, which under the sanitizers means without a leak."""
    with wick.start("view", *([] if opens else ["--no-open"]), *arguments, **options) as process:
        try:
            yield Viewer(process)
            process.send_signal(ending)
            output, errors = process.communicate(timeout=400)
            assert (process.returncode, output) == (0, ""), errors
        finally:
            process.kill()
