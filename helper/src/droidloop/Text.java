package droidloop;

import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** Text from apps, which may be null or hold anything. */
final class Text {
    private Text() {}

    static String of(CharSequence text) {
        return text == null ? "" : text.toString();
    }

    static String digest(String text) throws NoSuchAlgorithmException {
        byte[] digest = MessageDigest.getInstance("SHA-1").digest(text.getBytes(StandardCharsets.UTF_8));
        return new BigInteger(1, digest).toString(16);
    }

    /** What XML cannot hold becomes a dot, as in the jar's dump. Unlike there, a surrogate pair stays whole. */
    static void appendAsXml(StringBuilder xml, String text) {
        for (int at = 0; at < text.length(); ) {
            int code = text.codePointAt(at);
            at += Character.charCount(code);
            if (code == '&' || code == '<' || code == '>' || code == '"' || code == '\n' || code == '\r'
                    || code == '\t') {
                xml.append("&#").append(code).append(';');
            } else if (code < 0x20 || (code >= 0xD800 && code <= 0xDFFF) || code == 0xFFFE || code == 0xFFFF) {
                xml.append('.');
            } else {
                xml.appendCodePoint(code);
            }
        }
    }
}
