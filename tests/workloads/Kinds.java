import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Phaser;

/** Allocates each kind of object, and on many threads. Sizes are those with compressed references. */
public final class Kinds {
    private static final int MIB = 1 << 20;

    private static volatile Object sink;

    /** 48 bytes. */
    static final class Point {
        long x;
        long y;
        long z;
        long time;
    }

    private static void objects(int mebibytes) {
        for (int i = 0; i < mebibytes * MIB / 48; i++) {
            sink = new Point();
        }
    }

    private static void primitiveArrays(int mebibytes) {
        for (int i = 0; i < mebibytes * MIB / 256; i++) {
            sink = new long[30];
        }
    }

    private static void objectArrays(int mebibytes) {
        for (int i = 0; i < mebibytes * MIB / 256; i++) {
            sink = new Point[60];
        }
    }

    private static void descend(int frames, int mebibytes) {
        if (frames > 0) {
            descend(frames - 1, mebibytes);
        } else {
            primitiveArrays(mebibytes);
        }
    }

    /** Every thread has started before any allocates, and each does so under a stack of its own depth. */
    private static void threads(int count, int mebibytesEach) throws InterruptedException {
        Phaser start = new Phaser(count);
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            int frames = i;
            threads.add(new Thread(() -> {
                start.arriveAndAwaitAdvance();
                descend(frames, mebibytesEach);
            }, "worker-" + i));
        }
        threads.forEach(Thread::start);
        for (Thread thread : threads) {
            thread.join();
        }
    }

    public static void main(String[] args) throws Exception {
        new Driver()
            .action("objects", arguments -> objects(arguments[0]))
            .action("primitiveArrays", arguments -> primitiveArrays(arguments[0]))
            .action("objectArrays", arguments -> objectArrays(arguments[0]))
            .action("threads", arguments -> threads(arguments[0], arguments[1]))
            .serve();
    }
}
