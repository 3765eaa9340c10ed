package droidloop.jvm;

import java.security.Provider;
import org.bouncycastle.jce.provider.BouncyCastleProvider;

/** Android has ciphers that the JDK lacks, such as AES with PKCS7 padding. They are slow to load. */
final class LazyBouncyCastle extends Provider {
    private static final long serialVersionUID = 1;

    private static final class Loaded {
        static final Provider PROVIDER = new BouncyCastleProvider();
    }

    LazyBouncyCastle() {
        super("BC", "1", "Bouncy Castle, loaded on first use");
    }

    @Override
    public Service getService(String type, String algorithm) {
        return Loaded.PROVIDER.getService(type, algorithm);
    }
}
