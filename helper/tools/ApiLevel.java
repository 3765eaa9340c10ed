import java.io.File;
import java.io.FileInputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.codehaus.mojo.animal_sniffer.SignatureChecker;
import org.codehaus.mojo.animal_sniffer.logging.PrintWriterLogger;

/** {@code ApiLevel <signature> <jar> <ignored class pattern>...} prints each reference that the signature lacks. */
public class ApiLevel {
    public static void main(String[] arguments) throws Exception {
        Set<String> ignored = Set.of(Arrays.copyOfRange(arguments, 2, arguments.length));
        SignatureChecker checker =
                new SignatureChecker(new FileInputStream(arguments[0]), ignored, new PrintWriterLogger(System.out));
        checker.setSourcePath(List.of());
        checker.process(new File(arguments[1]));
    }
}
