package droidloop.jvm.services;

import droidloop.jvm.Hidden;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Which of Android's changes of behaviour an app is spared, by the release that it targets. */
public final class CompatChanges {
    private static final Pattern CHANGE = Pattern.compile("<compat-change [^>]*\\bid=\"(\\d+)\"[^>]*>");
    private static final Pattern THRESHOLD = Pattern.compile("enable(After|Since)TargetSdk=\"(\\d+)\"");

    /** By id, the first target that has the change. */
    private final Map<Long, Integer> firstTargets = new HashMap<>();

    /** The framework's jar has a file that lists them beside each class that declares any. */
    public void read(Path framework) {
        Hidden.run(() -> {
            try (ZipFile jar = new ZipFile(framework.toFile())) {
                for (ZipEntry entry : jar.stream()
                        .filter(each -> each.getName().endsWith("_compat_config.xml"))
                        .toList()) {
                    Matcher change = CHANGE.matcher(
                            new String(jar.getInputStream(entry).readAllBytes(), StandardCharsets.UTF_8));
                    while (change.find()) {
                        firstTargets.put(Long.valueOf(change.group(1)), firstTarget(change.group()));
                    }
                }
            }
        });
    }

    public long[] disabledFor(int target) {
        return firstTargets.keySet().stream()
                .filter(id -> target < firstTargets.get(id))
                .mapToLong(id -> id)
                .toArray();
    }

    private static int firstTarget(String element) {
        Matcher threshold = THRESHOLD.matcher(element);
        if (element.contains(" disabled=\"true\"")) {
            return Integer.MAX_VALUE;
        }
        return !threshold.find()
                ? 0
                : Integer.parseInt(threshold.group(2)) + (threshold.group(1).equals("After") ? 1 : 0);
    }
}
