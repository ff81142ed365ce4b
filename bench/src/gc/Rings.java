package gc;

import harness.Data;
import harness.Digest;

/**
 * A table of sessions that are replaced at random. Each is a ring, so all garbage that was once old is cyclic.
 * Arguments: sessions, requests. Stalls are measured once the table is full.
 */
public final class Rings {
    static final class Link {
        final byte[] payload;
        Link next = this;
        Link previous = this;

        Link(int key) {
            payload = new byte[40 + key % 96];
            payload[key % payload.length] = (byte) key;
        }
    }

    static Link ring(int key) {
        Link first = new Link(key);
        for (int i = 1; i < 4; i++) {
            Link link = new Link(key + i);
            link.next = first;
            link.previous = first.previous;
            first.previous = first.previous.next = link;
        }
        return first;
    }

    public static void main(String[] args) {
        Link[] sessions = new Link[Integer.parseInt(args[0])];
        int requests = Integer.parseInt(args[1]);
        for (int key = 0; key < sessions.length; key++) {
            sessions[key] = ring(key);
        }

        Data data = new Data(1);
        Digest digest = new Digest();
        Stalls stalls = new Stalls();
        for (int request = 0; request < requests; request++) {
            int key = data.below(sessions.length);
            if (request % 3 == 0) {
                sessions[key] = ring(request);
            }
            byte[] reply = sessions[key].previous.payload.clone();
            digest.add(reply.length).add(reply[key % reply.length]);
            if (request % 16 == 0) {
                stalls.progress();
            }
        }
        stalls.report();
        System.out.println(digest);
    }
}
