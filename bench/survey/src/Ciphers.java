import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Ciphers, digests, checksums and Base64 on short and on long messages. The fixed keys protect nothing. */
final class Ciphers {
    static byte[] large = Inputs.bytes(1, 1 << 18), output = new byte[large.length + 16];
    static byte[] key = Inputs.bytes(2, 16), block = Inputs.bytes(3, 16), token = Inputs.bytes(4, 45);
    static byte[] mime = Base64.getMimeEncoder().encode(Inputs.bytes(5, 30_000));
    static int shortLength = 100;

    static final class Keyed {
        final SecretKeySpec secret = new SecretKeySpec(key, "AES");
        final Cipher cbcOut = cipher("CBC", Cipher.ENCRYPT_MODE), cbcIn = cipher("CBC", Cipher.DECRYPT_MODE);
        final Cipher ctr = cipher("CTR", Cipher.ENCRYPT_MODE), ecb = Cipher.getInstance("AES/ECB/NoPadding");
        final Cipher gcm = Cipher.getInstance("AES/GCM/NoPadding");
        final Mac mac = Mac.getInstance("HmacSHA256");
        final ByteBuffer direct = ByteBuffer.allocateDirect(16_384), directOutput = ByteBuffer.allocateDirect(16_400);

        Keyed() throws GeneralSecurityException {
            ecb.init(Cipher.ENCRYPT_MODE, secret);
            mac.init(new SecretKeySpec(key, "HmacSHA256"));
        }

        Cipher cipher(String mode, int direction) throws GeneralSecurityException {
            Cipher cipher = Cipher.getInstance("AES/" + mode + "/NoPadding");
            cipher.init(direction, secret, new IvParameterSpec(block));
            return cipher;
        }

        Cipher gcm(int nonce) throws GeneralSecurityException {
            gcm.init(Cipher.ENCRYPT_MODE, secret, new GCMParameterSpec(128, large, nonce, 12));
            return gcm;
        }
    }

    static long whole(Cipher cipher, int length) throws GeneralSecurityException {
        return cipher.doFinal(large, 0, length, output) * 31L + output[length - 1];
    }

    static long checksum(Checksum sum, int length, int times) {
        for (int i = 0; i < times; i++) sum.update(large, i, length);
        return sum.getValue();
    }

    @Bench
    static long cbcEncrypt(Keyed keyed) throws Exception {
        return whole(keyed.cbcOut, 32_768);
    }

    @Bench
    static long cbcDecrypt(Keyed keyed) throws Exception {
        return whole(keyed.cbcIn, 32_768);
    }

    @Bench
    static long ecb(Keyed keyed) throws Exception {
        return whole(keyed.ecb, 32_768);
    }

    @Bench
    static long ctrShort(Keyed keyed) throws Exception {
        long sum = 0;
        for (int i = 0; i < 200; i++) sum += whole(keyed.ctr, shortLength);
        return sum;
    }

    @Bench
    static long gcmShort(Keyed keyed) throws Exception {
        long sum = 0;
        for (int i = 0; i < 50; i++) sum += whole(keyed.gcm(i), shortLength);
        return sum;
    }

    @Bench
    static long gcmLong(Keyed keyed) throws Exception {
        return whole(keyed.gcm(0), large.length) + whole(keyed.gcm(1), large.length);
    }

    @Bench
    static long gcmDirect(Keyed keyed) throws Exception {
        for (int i = 0; i < 2; i++) keyed.gcm(i).doFinal(keyed.direct.clear(), keyed.directOutput.clear());
        return keyed.directOutput.getLong(16_384);
    }

    @Bench
    static long hmacShort(Keyed keyed) {
        long sum = 0;
        for (int i = 0; i < 100; i++) sum += keyed.mac.doFinal(token)[i % 32];
        return sum;
    }

    @Bench
    static long sha512() throws Exception {
        return Support.sample(MessageDigest.getInstance("SHA-512").digest(large));
    }

    @Bench
    static long crc32Long() {
        return checksum(new CRC32(), 65_536, 8);
    }

    @Bench
    static long crc32Short() {
        return checksum(new CRC32(), shortLength, 1000);
    }

    @Bench
    static long crc32OfBytes() {
        CRC32 crc = new CRC32();
        for (int i = 0; i < 10_000; i++) crc.update(large[i]);
        return crc.getValue();
    }

    @Bench
    static long crc32cShort() {
        return checksum(new CRC32C(), shortLength, 1000);
    }

    @Bench
    static long adler32() {
        return checksum(new Adler32(), 65_536, 8);
    }

    @Bench
    static long base64Short() {
        long sum = 0;
        for (int i = 0; i < 500; i++) sum += Base64.getUrlDecoder().decode(Base64.getUrlEncoder().encode(token))[i % 45];
        return sum;
    }

    @Bench
    static long base64Mime() {
        return Support.sample(Base64.getMimeDecoder().decode(mime));
    }
}
