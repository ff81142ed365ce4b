// A resource of the JDK is read without loading libjimage, which would bring the C++ runtime into the process.
//
// flags: -Xmx32m
// exit: 0
// limit: 60

import java.io.DataInputStream;
import java.nio.file.Files;
import java.nio.file.Path;

public class ImageWithoutLibrary {
    public static void main(String[] args) throws Exception {
        try (DataInputStream in = new DataInputStream(Object.class.getResourceAsStream("Object.class"))) {
            if (in.readInt() != 0xcafebabe) throw new AssertionError("not a class file");
        }
        if (Files.readString(Path.of("/proc/self/maps")).contains("libjimage")) throw new AssertionError("libjimage");
        System.out.println("ok ImageWithoutLibrary");
    }
}
