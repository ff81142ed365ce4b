import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.StringReader;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.security.MessageDigest;
import java.text.MessageFormat;
import java.text.SimpleDateFormat;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Date;
import java.util.List;
import java.util.UUID;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.SAXParserFactory;
import org.xml.sax.InputSource;
import org.xml.sax.helpers.DefaultHandler;

/** What servers and their frameworks start with. A JDK made by jlink may lack the module of a step. */
final class Services {
    private Services() {}

    static void run() throws Exception {
        dates();
        security();
        serialization();
        if (has("java.logging")) {
            Logging.run();
        }
        if (has("java.management")) {
            ManagementFactory.getPlatformMBeanServer();
        }
        if (has("java.xml")) {
            Xml.run();
        }
    }

    static boolean has(String module) {
        return ModuleLayer.boot().findModule(module).isPresent();
    }

    private static void dates() {
        Instant instant = Instant.EPOCH.plus(Duration.ofDays(1));
        DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(instant.atZone(ZoneId.of("Europe/Paris")));
        DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss.SSS").format(instant.atZone(ZoneId.systemDefault()));
        new SimpleDateFormat("EEE, dd MMM yyyy HH:mm:ss").format(Date.from(instant));
        MessageFormat.format("{0} of {1}", 1, "them");
    }

    private static void security() throws Exception {
        byte[] name = URI.create("https://example.org/a/../b?c#d").normalize().toString().getBytes();
        for (String algorithm : List.of("SHA-256", "SHA-1", "MD5")) {
            Base64.getEncoder().encodeToString(MessageDigest.getInstance(algorithm).digest(name));
        }
        UUID.randomUUID();
    }

    private static void serialization() throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(new ArrayList<>(List.of(1, "two")));
        }
        new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    private static final class Logging {
        static void run() {
            Logger.getLogger("training").fine("unseen");
            new SimpleFormatter().format(new LogRecord(Level.INFO, "message"));
        }
    }

    private static final class Xml {
        private static final String TEXT = "<?xml version='1.0'?><list xmlns='urn:a'><item id='1'>text</item></list>";

        static void run() throws Exception {
            SAXParserFactory.newInstance().newSAXParser().parse(source(), new DefaultHandler());
            DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(source()).getFirstChild().getTextContent();
        }

        private static InputSource source() {
            return new InputSource(new StringReader(TEXT));
        }
    }
}
