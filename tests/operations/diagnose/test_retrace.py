import re
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from droidloop.core.errors import AndroidError, Code
from droidloop.formats.logs.stack import Frame
from droidloop.formats.retrace.frames import Retracer, retrace_frames
from droidloop.formats.retrace.mapping import read_mapping

MAPPING = """\
# compiler: R8
# pg_map_id: 1234abc
com.example.notes.NoteStore -> a.a:
# {"id":"sourceFile","fileName":"NoteStore.kt"}
    int count -> a
    1:3:void save(int):56:58 -> a
    4:4:int com.example.notes.Note.size():9:9 -> a
    4:4:void save(int):60 -> a
      # {"id":"com.android.tools.r8.rewriteFrame","conditions":["throws(Ljava/lang/NullPointerException;)"],\
"actions":["removeInnerFrames(1)"]}
    5:5:void save(int):0:0 -> a
      # {"id":"com.android.tools.r8.outlineCallsite","positions":{"1":20,"2":21}}
    20:20:void save(int):70:70 -> a
    21:21:void save(int):71:71 -> a
    void load() -> b
    void drop(int) -> b
    1:1:void invoke(java.lang.Object):0:0 -> invoke
      # {"id":"com.android.tools.r8.synthesized"}
    2:2:void invoke(java.lang.Object):0:0 -> invoke
    3:3:void invoke(java.lang.String):80:80 -> invoke
com.example.notes.Note -> R8$$REMOVED$$CLASS$$0:
# {"id":"sourceFile","fileName":"Model.kt"}
com.example.notes.Outline0 -> a.b:
    1:1:void m():0:0 -> a
      # {"id":"com.android.tools.r8.outline"}
    2:2:void m():1:1 -> a
com.example.notes.FullException -> a.c:
"""
SAVE = "at com.example.notes.NoteStore.save(NoteStore.kt:{})".format
SIZE = "at com.example.notes.Note.size(Model.kt:9)"


@pytest.fixture
def retrace(offline, write):
    mapping = write("mapping.txt", MAPPING)
    return lambda text: offline.deobfuscate_stacktrace(stacktrace=text, mapping=mapping).stacktrace.split("\n")


@pytest.mark.parametrize(
    ("trace", "expected"),
    [
        ("at a.a.a(SourceFile:2)", [SAVE(57)]),
        ("at a.a.a(Unknown Source:4)", [SIZE, SAVE(60)]),
        ("at a.a.a(Unknown Source)", ["at com.example.notes.NoteStore.save(NoteStore.kt)"]),
        ("at a.a.a(SourceFile:99)", ["at com.example.notes.NoteStore.save(NoteStore.kt)"]),
        ("at a.b.a(SourceFile:2)\nat a.a.a(SourceFile:5)", [SAVE(71)]),
        ("at a.a.invoke(:3)\nat a.a.invoke(:2)", ["at com.example.notes.NoteStore.invoke(NoteStore.kt:80)"]),
        (
            "java.lang.NullPointerException\nat a.a.a(:4)\nat a.a.a(:4)",
            ["java.lang.NullPointerException", SAVE(60), SIZE, SAVE(60)],
        ),
        (
            "Caused by: a.c: no\nat a.a.a(:4)",
            ["Caused by: com.example.notes.FullException: no", SIZE, SAVE(60)],
        ),
        ("at android.os.Looper.loop(Looper.java:294)", ["at android.os.Looper.loop(Looper.java:294)"]),
    ],
)
def test_r8_rules(retrace, trace, expected):
    assert retrace(trace) == expected


def test_a_trace_is_retraced_inside_a_log(retrace):
    prefix = "01-02 10:00:00.000  12  12 E AndroidRuntime: "
    lines = ["a.c: x", "Caused by: java.lang.ClassCastException: a.a cannot be cast to a.c", "\tat a.a.a(SourceFile:1)"]
    assert retrace("\r\n".join(prefix + line for line in lines)) == [
        f"{prefix}com.example.notes.FullException: x",
        f"{prefix}Caused by: java.lang.ClassCastException: "
        "com.example.notes.NoteStore cannot be cast to com.example.notes.FullException",
        f"{prefix}\t{SAVE(56)}",
    ]


def test_ambiguity_is_shown(offline, write):
    mapping = write("mapping.txt", MAPPING)
    result = offline.deobfuscate_stacktrace(stacktrace="at a.a.b(SourceFile:7)", mapping=mapping)
    assert result.ambiguous_frames == 1
    assert result.stacktrace.split("\n") == [
        "at com.example.notes.NoteStore.load(NoteStore.kt:7)",
        "<OR> at com.example.notes.NoteStore.drop(NoteStore.kt:7)",
    ]
    (frame,) = retrace_frames(read_mapping(Path(mapping), {"a.a"}), [Frame(class_name="a.a", method="b", line=7)])
    assert (frame.method, frame.line) == ("load|drop", None)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(offline, write, encoding):
    mapping = write("mapping.txt", MAPPING.replace("\n", "\r\n").encode(encoding))
    file = write("trace.txt", "at a.a.a(:4)\r\n".encode(encoding))
    assert offline.deobfuscate_stacktrace(file=file, mapping=mapping).stacktrace == f"{SIZE}\n{SAVE(60)}"


def test_a_class_that_is_longer_than_one_read(offline, write):
    members = "".join(f"    {line}:{line}:void run():{line + 1}:{line + 1} -> a\n" for line in range(1, 40_000))
    mapping = write("mapping.txt", f"p.Long -> a:\n{members}p.Next -> b:\n    void go() -> a\n")
    result = offline.deobfuscate_stacktrace(stacktrace="at a.a(:39999)\nat b.a(:3)", mapping=mapping)
    assert result.stacktrace == "at p.Long.run(Long.java:40000)\nat p.Next.go(Next.java:3)"


def test_the_projects_mapping_is_found_by_its_id_and_frames_lead_to_sources(offline, write, kotlin_file):
    source = kotlin_file("NoteStore", {57: "disk.write()"})
    write("app/build/outputs/mapping/paid/mapping.txt", MAPPING)
    write("app/build/outputs/mapping/free/mapping.txt", "# pg_map_id: 9999999\nother.Thing -> a.a:\n")
    result = offline.deobfuscate_stacktrace(stacktrace="at a.a.a(r8-map-id-1234abc:2)")
    assert (result.stacktrace, result.sources) == (SAVE(57), [f"{source}:57  disk.write()"])
    assert "several" in offline.text("deobfuscate_stacktrace", stacktrace="at a.a.a(SourceFile:2)")


def test_bad_input_is_refused(offline, write):
    mapping = write("mapping.txt", MAPPING)
    for arguments in (
        {"mapping": mapping},
        {"mapping": mapping, "stacktrace": "no frames"},
        {"mapping": mapping, "stacktrace": "at a.a.a(r8-map-id-7654321:2)"},
        {"mapping": write("seeds.txt", "com.example.Kept\n"), "stacktrace": "at a.a.a(:2)"},
    ):
        offline.fails(Code.INVALID_INPUT, "deobfuscate_stacktrace", **arguments)
    offline.fails(Code.NOT_FOUND, "deobfuscate_stacktrace", stacktrace="at a.a.a(:2)")


def test_real_proguard_output_retraces_to_the_trace_of_the_original_program(offline, workdir, write, tool):
    write(
        "Main.java",
        """package shop;
        public class Main {
            public static void main(String[] arguments) {
                try { new Cart().pay(3); }
                catch (Empty cause) { new IllegalStateException("unpaid", cause).printStackTrace(System.out); }
            }
        }
        class Empty extends RuntimeException {}
        class Cart {
            void pay(int items) {
                check("cart");
            }
            void check(String name) {
                new Runnable() { public void run() {
                    throw new Empty();
                } }.run();
            }
        }""",
    )
    write(
        "rules.pro",
        "-injars classes\n-outjars small.jar\n-printmapping mapping.txt\n-dontwarn\n-dontoptimize\n-dontpreverify\n"
        "-keepattributes SourceFile,LineNumberTable\n-keep class shop.Main { public *; }\n",
    )

    def run(name, *arguments):
        return subprocess.run([tool(name), *arguments], cwd=workdir, check=True, capture_output=True, text=True).stdout

    run("javac", "--release", "8", "-d", "classes", "Main.java")
    run("proguard", "@rules.pro")
    original, obfuscated = (run("java", "-noverify", "-cp", path, "shop.Main") for path in ("classes", "small.jar"))
    assert "Cart" in original and "Cart" not in obfuscated
    assert offline.deobfuscate_stacktrace(stacktrace=obfuscated, mapping="mapping.txt").stacktrace == original.strip()


def every_range(path):
    owner = None
    for line in path.read_text(encoding="utf-8").splitlines():
        if header := re.fullmatch(r"[^\s#]\S* -> (\S+):", line):
            owner = header[1]
        elif member := re.fullmatch(r"\s+(\d+):(\d+):.* -> (\S+)", line):
            yield from ((owner, member[3], int(number) or 1) for number in member.group(1, 2))


@pytest.mark.parametrize(
    "name",
    [
        "",
        "-callback",
        "-inline-no-base",
        "-inlines",
        "-outline",
        "-outline-complex",
        "-r8",
        "-r8-symbolicated_file_names",
    ],
)
def test_every_range_of_a_real_mapping_agrees_with_symbolic(corpus, name):
    path = corpus / "retrace" / f"mapping{name}.txt"
    oracle = pytest.importorskip("symbolic.proguard").ProguardMapper.open(str(path))
    places = sorted(set(every_range(path)))
    mapping = read_mapping(path, {owner for owner, _, _ in places})
    assert places
    for owner, method, line in places:
        spans = [span for span in mapping.classes[owner].methods[method] if line in (span.lines or ())]
        readings = Retracer(mapping).readings(Frame(class_name=owner, method=method, line=line))
        ours = [(frame.class_name, frame.method, frame.line or 0) for reading in readings for frame in reading]
        theirs = [(frame.class_name, frame.method, frame.line) for frame in oracle.remap_frame(owner, method, line)]
        # symbolic keeps the compiler's own frames, which R8's retrace leaves out.
        if any(span.outline for span in spans):
            theirs = []
        elif any(span.synthesized for span in spans):
            theirs = theirs[:-1]
        assert ours == theirs or (len(spans) > 1 and set(ours) == set(theirs)), (owner, method, line)


@given(st.lists(st.sampled_from(MAPPING.splitlines()) | st.text(max_size=20)), st.integers(0, 22))
def test_any_mapping_gives_frames_or_a_coded_error(tmp_path_factory, lines, line):
    path = tmp_path_factory.getbasetemp() / "any-mapping.txt"
    path.write_text("\n".join(lines), encoding="utf-8")
    frames = [Frame(class_name=owner, method="a", line=line) for owner in ("a.b", "a.a")]
    try:
        assert all(frame.class_name for frame in retrace_frames(read_mapping(path, {"a.a", "a.b"}), frames))
    except AndroidError as error:
        assert error.code is Code.INVALID_INPUT
