import com.googlecode.d2j.dex.Dex2jar;
import com.googlecode.d2j.reader.BaseDexFileReader;
import com.googlecode.d2j.reader.MultiDexFileReader;
import com.googlecode.d2j.visitors.DexFileVisitor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** {@code DexToClasses <dex or jar> <out.jar> <regex>}: the classes whose descriptors match, as JVM classes. */
public class DexToClasses {
    public static void main(String[] arguments) throws Exception {
        BaseDexFileReader all = MultiDexFileReader.open(Files.readAllBytes(Path.of(arguments[0])));
        Dex2jar.from(new Matching(all, arguments[2])).dontSanitizeNames(true).to(Path.of(arguments[1]));
    }

    private record Matching(BaseDexFileReader all, String pattern) implements BaseDexFileReader {
        @Override
        public void accept(DexFileVisitor visitor, int flags) {
            List<String> names = all.getClassNames();
            for (int index = 0; index < names.size(); index++) {
                if (names.get(index).matches(pattern)) {
                    all.accept(visitor, index, flags);
                }
            }
        }

        @Override
        public void accept(DexFileVisitor visitor) {
            accept(visitor, 0);
        }

        @Override
        public void accept(DexFileVisitor visitor, int index, int flags) {
            all.accept(visitor, index, flags);
        }

        @Override
        public List<String> getClassNames() {
            return all.getClassNames();
        }

        @Override
        public int getDexVersion() {
            return all.getDexVersion();
        }
    }
}
