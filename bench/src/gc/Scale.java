package gc;

import harness.Data;
import harness.Digest;
import harness.Loop;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.Map;

/**
 * Shows how pauses grow with the live data: the same requests go to a table of any size, with the entries of
 * {@link Cache}, and then the heap is collected. Arguments: entries, requests.
 */
public final class Scale {
    public static void main(String[] args) {
        int entries = Integer.parseInt(args[0]);
        int requests = Integer.parseInt(args[1]);
        GarbageCollectorMXBean young = ManagementFactory.getGarbageCollectorMXBeans().get(0);
        Map<Integer, Cache.Profile> table = new HashMap<>();
        for (int key = 0; key < entries; key++) {
            table.put(key, new Cache.Profile(key));
        }

        Data data = new Data(1);
        Digest digest = new Digest();
        Stalls stalls = new Stalls();
        long countBefore = young.getCollectionCount();
        long millisBefore = young.getCollectionTime();
        for (int request = 0; request < requests; request++) {
            int key = data.below(entries);
            if (request % 3 == 0) {
                table.put(key, new Cache.Profile(key));
            }
            Cache.Profile profile = table.get(key);
            byte[] reply = profile.payload.clone();
            digest.add(reply[key % reply.length]).add(profile.last.request());
            profile.last = new Cache.Visit(request, "/page/" + request);
            if (request % 16 == 0) {
                stalls.progress();
            }
        }
        stalls.report();
        long pauses = young.getCollectionCount() - countBefore;
        Loop.metric("young_mean_ms", (young.getCollectionTime() - millisBefore) * 1_000_000 / pauses);

        long start = System.nanoTime();
        System.gc();
        Loop.metric("full_ms", System.nanoTime() - start);
        table.forEach((key, profile) -> digest.add(profile.payload[key % profile.payload.length]));
        System.out.println(table.size() + " entries " + digest);
    }
}
