import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Security;

/** Post-quantum signatures and keys. A JDK that lacks them signs with Ed25519 and makes X25519 keys instead. */
final class Lattices {
    static boolean hasLattices = Security.getAlgorithms("Signature").contains("ML-DSA");

    static final class Keys {
        final String algorithm = hasLattices ? "ML-DSA" : "Ed25519";
        final KeyPair pair = KeyPairGenerator.getInstance(algorithm).generateKeyPair();
        final KeyPairGenerator exchange = KeyPairGenerator.getInstance(hasLattices ? "ML-KEM" : "X25519");

        Keys() throws Exception {}
    }

    @Bench(seconds = 8)
    static long signAndVerify(Keys keys) throws Exception {
        long sum = 0;
        for (int i = 0; i < 16; i++) sum += Crypto.signAndVerify(keys.algorithm, keys.pair);
        return sum;
    }

    @Bench
    static long exchangeKeys(Keys keys) {
        return keys.exchange.generateKeyPair().getPublic().getEncoded().length;
    }
}
