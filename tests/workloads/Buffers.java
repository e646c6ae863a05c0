import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Arrays of a megabyte and more, which G1 calls humongous. "fill PERCENT" keeps small objects in that much of the heap.
 * "churn MIB [MIB_PER_SECOND]" drops arrays of 1 to 16 MiB at once, and a round is 256 MiB of that. "leak COUNT MIB"
 * keeps arrays, "thin" lets go of every second one, and "wedge MIB" keeps one more if there is room for it. "litter"
 * makes small garbage until two more collections have run, and replies with the least that the heap then had in use.
 */
public final class Buffers {
    private static final int MIB = 1 << 20;
    private static final List<long[]> SMALL = new ArrayList<>();
    private static final List<byte[]> LEAKED = new ArrayList<>();
    private static final Random RANDOM = new Random(1);
    private static volatile Object sink;
    private static volatile byte[] wedged;

    private Buffers() {}

    private static void fill(int percent) {
        while (SMALL.size() * 128L < Runtime.getRuntime().maxMemory() / 100 * percent) {
            SMALL.add(new long[14]);
        }
    }

    private static void churn(int mebibytes, int perSecond) throws InterruptedException {
        long start = System.nanoTime();
        for (long made = 0; made < mebibytes;) {
            int size = 1 + RANDOM.nextInt(16);
            sink = new byte[size * MIB];
            made += size;
            Thread.sleep(Math.max(0, made * 1000 / perSecond - (System.nanoTime() - start) / 1_000_000));
        }
        sink = null;
    }

    private static void leak(int count, int mebibytes) {
        for (int i = 0; i < count; i++) {
            LEAKED.add(new byte[mebibytes * MIB - Truth.HEADER]);
        }
    }

    private static void thin() {
        for (int i = 0; i < LEAKED.size(); i += 2) {
            LEAKED.set(i, null);
        }
    }

    private static boolean wedge(int mebibytes) {
        try {
            wedged = new byte[mebibytes * MIB];
            return true;
        } catch (OutOfMemoryError full) {
            return false;
        }
    }

    private static long litter() {
        Runtime runtime = Runtime.getRuntime();
        long used = 0;
        long least = Long.MAX_VALUE;
        for (int falls = 0; falls < 2;) {
            for (int i = 0; i < 1000; i++) {
                sink = new char[256];
            }
            long before = used;
            used = runtime.totalMemory() - runtime.freeMemory();
            if (used < before) {
                falls++;
                least = Math.min(least, used);
            }
        }
        return least;
    }

    public static void main(String[] args) throws Exception {
        new Driver()
            .action("fill", arguments -> fill(arguments[0]))
            .action("churn", arguments -> churn(arguments[0], arguments.length > 1 ? arguments[1] : Integer.MAX_VALUE))
            .timed("round", arguments -> churn(256, Integer.MAX_VALUE))
            .action("leak", arguments -> leak(arguments[0], arguments[1]))
            .action("thin", arguments -> thin())
            .query("wedge", arguments -> wedge(arguments[0]))
            .query("litter", arguments -> litter())
            .serve();
    }
}
