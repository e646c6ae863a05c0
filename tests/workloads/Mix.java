import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * Allocates the same number of bytes at up to five sites, each with objects of its own size, so an unbiased sampler
 * gives all of them the same estimate. "Mix THREADS SIZE..." does so on a pool of long-lived threads. Sizes are powers
 * of two up to 4 MiB. A round is 64 MiB for each site.
 */
public final class Mix {
    private static final int ROUND = 64 << 20;
    private static final int TURN = 512 << 10;
    private static final String[] SITES = {"Mix.first", "Mix.second", "Mix.third", "Mix.fourth", "Mix.fifth"};

    /** Each thread has its own, so that they share no cache line. */
    private final Object[] sink = new Object[64];

    private Mix() {}

    private void first(int count, int length) {
        for (int i = 0; i < count; i++) {
            sink[i & 1] = new byte[length];
        }
    }

    private void second(int count, int length) {
        for (int i = 0; i < count; i++) {
            sink[i & 1] = new byte[length];
        }
    }

    private void third(int count, int length) {
        for (int i = 0; i < count; i++) {
            sink[i & 1] = new byte[length];
        }
    }

    private void fourth(int count, int length) {
        for (int i = 0; i < count; i++) {
            sink[i & 1] = new byte[length];
        }
    }

    private void fifth(int count, int length) {
        for (int i = 0; i < count; i++) {
            sink[i & 1] = new byte[length];
        }
    }

    private interface Site {
        void allocate(int count, int length);
    }

    /** The sites take turns of 512 KiB. One whose objects are larger sits some turns out. */
    private Void turns(int from, int to, int[] sizes) {
        Site[] sites = {this::first, this::second, this::third, this::fourth, this::fifth};
        for (int turn = from; turn < to; turn++) {
            for (int i = 0; i < sizes.length; i++) {
                if (turn % Math.max(1, sizes[i] / TURN) == 0) {
                    sites[i].allocate(Math.max(1, TURN / sizes[i]), sizes[i] - Truth.HEADER);
                }
            }
        }
        return null;
    }

    public static void main(String[] args) throws Exception {
        int threads = Integer.parseInt(args[0]);
        int[] sizes = Arrays.stream(args).skip(1).mapToInt(Integer::parseInt).toArray();
        List<Callable<Void>> shares = new ArrayList<>();
        for (int i = 0; i < threads; i++) {
            int from = i * (ROUND / TURN) / threads;
            int to = (i + 1) * (ROUND / TURN) / threads;
            shares.add(() -> new Mix().turns(from, to, sizes));
        }
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        Truth.driver().timed("round", arguments -> {
            for (Future<Void> share : pool.invokeAll(shares)) {
                share.get();
            }
            for (int i = 0; i < sizes.length; i++) {
                Truth.count(SITES[i], ROUND, 0);
            }
        }).serve();
        pool.shutdown();
    }
}
