import java.io.*;
import org.apache.zookeeper.*;

/** Writes to ZooKeeper until its input is closed or, given a second argument, prints all that is stored. */
public class Writer {
    static volatile boolean isDone;

    static void awaitEnd() {
        try {
            System.in.readAllBytes();
            isDone = true;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static void write(ZooKeeper client) throws Exception {
        Thread watcher = new Thread(Writer::awaitEnd);
        watcher.setDaemon(true);
        watcher.start();
        for (int i = 0; !isDone; i++) {
            try {
                client.create("/item" + i, ("value" + i).getBytes(), ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
                System.out.println("acknowledged item" + i + "=value" + i);
            } catch (KeeperException.ConnectionLossException e) {
                Thread.sleep(100);
            }
        }
    }

    static void read(ZooKeeper client) throws Exception {
        client.sync("/", (code, path, context) -> {}, null);
        for (String name : client.getChildren("/", false)) {
            if (name.startsWith("item")) System.out.println(name + "=" + new String(client.getData("/" + name, false, null)));
        }
    }

    public static void main(String[] arguments) throws Exception {
        try (ZooKeeper client = new ZooKeeper(arguments[0], 120_000, event -> {})) {
            if (arguments.length > 1) read(client);
            else write(client);
        }
    }
}
