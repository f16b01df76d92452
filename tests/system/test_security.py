"""A target that is hostile or broken, and other users of the same machine."""
import os
import pwd
import select
import socket
import stat
import struct
import subprocess
from pathlib import Path

import pytest
from harness import IS_ROOT, ORDINARY_USER, PROGRAMS, identity_of

DAMAGE = "is damaged"
PATCHING = ["--scope", "main", "--instructions", "forge", "--instructions", "likely_word"]
NOBODY = pwd.getpwnam("nobody")
AS_NOBODY = ["setpriv", f"--reuid={NOBODY.pw_uid}", f"--regid={NOBODY.pw_gid}", "--clear-groups"]
WRITERS = {"record": ["record", "-o", "OUT", "--", "true"], "flame": ["flame", "-o", "OUT"],
           "export": ["export", "--format", "sqlite", "-o", "OUT"]}

needs_two_users = pytest.mark.skipif(not IS_ROOT, reason="needs root, to act as two users")


@pytest.fixture
def scribbler(build):
    return build("scribbler.c")


def assert_rest_is_whole(wick):
    assert wick.json("info")["complete"]
    assert wick.under("unharmed", "--of", "alloc", "--category", "heap") == 12345


@pytest.mark.parametrize("fault", ["nothing", "type", "fields", "length", "pattern", "size",
                                   "stamp", "head", "slots", "lost", "message", "shrinking"])
def test_damage_is_told_and_spares_other_processes(wick, scribbler, fault):
    result = wick.record(scribbler, "break", fault)
    assert (DAMAGE in result.stderr) == (fault != "nothing")
    assert (DAMAGE in wick.run("top", "--of", "alloc").stderr) == (fault != "nothing")
    assert_rest_is_whole(wick)


@pytest.mark.parametrize("mode, seed, flags", [
    ("scribble", 1, []), ("scribble", 2, []), ("forge", 1, []), ("forge", 2, ["--with", "calls"]),
    ("forge", 3, PATCHING), ("module", 1, PATCHING)])
def test_nonsense_harms_neither_recorder_nor_terminal(wick, scribbler, mode, seed, flags):
    said = wick.record(scribbler, mode, seed, flags=flags).stderr
    assert DAMAGE in said
    for command in ("info", "report", "units"):
        result = wick.run(command)
        said += result.stdout + result.stderr
    assert {letter for letter in said if letter < " "} == {"\n"}
    assert_rest_is_whole(wick)


def test_json_keeps_control_characters_as_escapes(wick):
    argument = "\x1b[2J\x9b2J\xa9\x80"
    wick.record("true", argument)
    assert argument in wick.json("info")["command"]
    assert "\\u009b2J\xa9\\u0080" in wick.run("info", "--json").stdout


def test_a_stranger_cannot_fill_the_socket(wick, scribbler):
    queue = int(Path("/proc/sys/net/unix/max_dgram_qlen").read_text())
    assert "stranger" not in wick.record(scribbler, "flood", queue + 200).stderr


@pytest.mark.parametrize("is_killed", [False, True])
def test_whoever_takes_the_socket_afterwards_gets_no_say(wick, is_killed):
    script = "echo $$; read go; /bin/true; /bin/true"
    flags = ["--scope", "main"] if is_killed else ["--duration", "500ms"]
    with wick.start("record", *flags, "--", "sh", "-c", script, stdin=subprocess.PIPE) as recorder:
        environment = Path(f"/proc/{int(recorder.stdout.readline())}/environ").read_bytes()
        digits = environment.split(b"WICK_AGENT=")[1][:16]
        name = sum((digit - ord("a")) << 4 * place for place, digit in enumerate(digits))
        if is_killed:
            recorder.kill()
            recorder.wait()
        else:
            assert "--duration" in recorder.stderr.readline()
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as squatter:
            squatter.bind(f"\0wick-{name:016x}")
            recorder.stdin.close()
            heard = answer_until_end(squatter, recorder.stdout)
    assert b"could not get their addresses" in heard if is_killed else heard == b""


def answer_until_end(squatter, output):
    """Answers each question with an empty list, signed with the token that the question had."""
    heard = b""
    while squatter in select.select([squatter, output], [], [], 60)[0]:
        message, files, _, _ = socket.recv_fds(squatter, 1024, 32)
        heard += message
        for file in files:
            if stat.S_ISSOCK(os.fstat(file).st_mode):
                os.read(file, 8)
                os.write(file, message[:8] + struct.pack("QQ", 0, 0))
            os.close(file)
    return heard


def test_the_program_gets_no_descriptor_of_wicks(own_wick):
    listing = ["ls", "/proc/self/fd"]
    alone = subprocess.run(listing, capture_output=True, text=True).stdout
    assert own_wick.record(*listing, flags=["--scope", "main", "--with", "faults"]).stdout == alone


def write(wick, command, path, **options):
    """Has one of the commands write a file."""
    if command != "record":
        wick.record("sh", "-c", ":")
    arguments = [path if word == "OUT" else word for word in WRITERS[command]]
    return wick.run(*arguments, *(["--of", "alloc"] if command == "flame" else []), **options)


def owner_and_mode(path):
    return path.stat().st_uid, stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("command", WRITERS)
def test_a_recording_is_private_and_what_is_made_to_be_shared_heeds_the_umask(
        own_wick, folder, command):
    write(own_wick, command, "out.svg", umask=0o002)
    mode = 0o600 if command == "record" else 0o664
    assert owner_and_mode(folder / "out.svg") == (os.geteuid(), mode)


@needs_two_users
def test_under_sudo_the_user_gets_what_is_written_in_their_own_folder(own_wick, folder):
    own_wick.env = {**os.environ, "SUDO_UID": str(NOBODY.pw_uid)}
    own_wick.record("true", flags=["-o", "elsewhere"])
    os.chown(folder, NOBODY.pw_uid, NOBODY.pw_gid)
    own_wick.record("true", flags=["-o", "at-home"])
    assert owner_and_mode(folder / "elsewhere") == (0, 0o600)
    assert owner_and_mode(folder / "at-home") == (NOBODY.pw_uid, 0o600)


def plant(folder, script):
    subprocess.run(["sh", "-c", script], cwd=folder, check=True, **identity_of(ORDINARY_USER))


@pytest.fixture
def sticky(folder):
    """A shared folder, beside one of root's that holds `precious.svg`."""
    (folder / "closed").mkdir(0o700)
    (folder / "closed/precious.svg").write_text("precious")
    (folder / "sticky").mkdir()
    (folder / "sticky").chmod(0o1777)
    yield folder / "sticky"
    assert [path.read_text() for path in (folder / "closed").iterdir()] == ["precious"]


@needs_two_users
@pytest.mark.parametrize("command", WRITERS)
def test_what_another_user_planted_is_not_written_to(own_wick, sticky, command):
    plant(sticky, "ln -s ../closed/precious.svg file.svg; ln -s ../closed/new.svg dangling.svg;"
                  "ln -s ../closed folder; mkfifo pipe.svg; ln -s pipe.svg to-pipe.svg")
    (sticky / "own.svg").symlink_to("file.svg")
    for name in ("file.svg", "dangling.svg", "folder/precious.svg", "pipe.svg", "to-pipe.svg",
                 "own.svg"):
        assert "another user made" in write(own_wick, command, sticky / name, status=1).stderr
    plant(sticky, "touch open.svg; chmod 666 open.svg; ln open.svg kept")
    write(own_wick, command, sticky / "open.svg", umask=0o077)
    assert owner_and_mode(sticky / "open.svg") == (0, 0o600)
    assert (sticky / "kept").read_bytes() == b""


def test_a_descriptor_is_written_through(own_wick, folder):
    with (folder / "profile.wick").open("w") as file:
        own_wick.record("true", flags=["-o", f"/dev/fd/{file.fileno()}", "--embed-sources"],
                        pass_fds=[file.fileno()])
        assert os.fstat(file.fileno()).st_size > 0
    assert owner_and_mode(folder / "profile.wick") == (os.geteuid(), 0o600)
    assert own_wick.json("info")["complete"]


def test_embedding_does_not_go_by_the_name_of_the_recording(own_wick, scribbler, folder):
    own_wick.record(scribbler, "break", "nothing", flags=["-o", "other"])
    before = (folder / "other").read_bytes()
    swap = "until mv profile.wick moved; do sleep 0.01; done; ln -s other profile.wick"
    own_wick.record("sh", "-c", swap, flags=["--embed-sources"])
    assert (folder / "other").read_bytes() == before
    assert own_wick.json("info", "moved")["complete"]


@needs_two_users
def test_root_stores_only_sources_that_the_programs_user_may_read(own_wick, build, folder):
    names = ["public.c", "secret.c", "secret"]
    for name, mode in zip(names, (0o644, 0o640, 0o640)):
        (folder / name).write_text(f"the text of {name}\n")
        (folder / name).chmod(mode)
    (folder / "claims.c").write_text('#include "known.h"\nint main(void) {\n' + "".join(
        f'#line 1 "{folder / name}"\nkeep(malloc(1));\n' for name in names) + "}\n")
    program = build(str(folder / "claims.c"), f"-I{PROGRAMS}")
    flags = ["--embed-sources", "--only", "heap"]
    assert "embedded 2 source files" in own_wick.record(program, flags=flags).stderr
    said = own_wick.record(*AS_NOBODY, program, flags=flags).stderr
    assert "embedded 1 source file" in said
    assert "left out 1 source file that the program's user may not read" in said


def test_a_pipe_that_the_program_names_is_not_opened(own_wick, folder):
    """Its source file, its debug link and its split DWARF. A writer would wake if one were."""
    (folder / "names.c").write_text(
        '#include "known.h"\nINLINE void inner(void) { keep(malloc(1)); }\n'
        "int main(void) { inner(); }\n")
    script = (f"clang -g -gsplit-dwarf -fsplit-dwarf-inlining -I{PROGRAMS} -c $PWD/names.c &&"
              "clang names.o -o names && cp names names.debug &&"
              "objcopy -g --add-gnu-debuglink=names.debug names stripped &&"
              "rm names.c names.debug names.dwo && mkfifo names.c &&"
              "ln names.c names.debug && ln names.c names.dwo")
    subprocess.run(["sh", "-c", script], cwd=folder, check=True)
    with subprocess.Popen(["sh", "-c", "echo untouched > names.c"], cwd=folder) as writer:
        try:
            own_wick.record("sh", "-c", "./names; ./stripped", flags=["--embed-sources"])
            assert writer.poll() is None
        finally:
            writer.kill()
    assert own_wick.under("main", "--of", "alloc") > 0
