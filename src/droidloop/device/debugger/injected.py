"""Loading the Java of `injected/` into an app."""

from __future__ import annotations

import base64
from pathlib import Path

from droidloop.device.debugger.main_thread import MainThread
from droidloop.device.debugger.wire import Value

DEX = Path(__file__).with_name("injected.dex")
JAR = Path(__file__).with_name("injected.jar")


def load_injected(main: MainThread, name: str) -> int:
    """One of our classes. A process gets each only once."""
    loaded = main.vm.classes_named(name)
    return loaded[0] if loaded else main.load(name, _new_loader(main))


def _new_loader(main: MainThread) -> Value:
    """A class loader for our classes that also sees the app's classes."""
    if main.vm.is_art():
        decoder = main.call_static(main.load("java.util.Base64"), "getDecoder()")
        dex = main.call(decoder, "decode(Ljava/lang/String;)", base64.b64encode(DEX.read_bytes()).decode())
        buffer = main.call_static(main.load("java.nio.ByteBuffer"), "wrap([B)", dex)
        in_memory = main.load("dalvik.system.InMemoryDexClassLoader")
        return main.construct(in_memory, "(Ljava/nio/ByteBuffer;Ljava/lang/ClassLoader;)", buffer, main.app_loader)
    # The JVM device runs on this computer, so it can read our jar in place.
    url = main.construct(main.load("java.net.URL"), "(Ljava/lang/String;)", JAR.as_uri())
    urls = main.call_static(
        main.load("java.lang.reflect.Array"),
        "newInstance(Ljava/lang/Class;I)",
        main.call(url, "getClass()"),
        Value("I", 1),
    )
    main.call_static(main.load("java.lang.reflect.Array"), "set(", urls, Value("I", 0), url)
    parameters = "([Ljava/net/URL;Ljava/lang/ClassLoader;)"
    return main.construct(main.load("java.net.URLClassLoader"), parameters, urls, main.app_loader)
