import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * A large heap that is hard on the agent's tables. "fill MIB" keeps that much in objects of 1 KiB, with a new stack of
 * about 64 frames for every 256 KiB. "churn MIB" allocates garbage.
 */
public final class Hoard {
    private static final int SIZE = 1024;
    private static final int OBJECTS_PER_STACK = 256;
    private static final List<Object[]> KEPT = new ArrayList<>();
    private static volatile Object sink;

    private Hoard() {}

    /** Each bit of `path` chooses the line of the next call. */
    private static void keep(long path, int depth) {
        if (depth > 0 && (path & 1) == 0) {
            keep(path >>> 1, depth - 1);
        } else if (depth > 0) {
            keep(path >> 1, depth - 1);
        } else {
            Object[] objects = new Object[OBJECTS_PER_STACK];
            for (int i = 0; i < objects.length; i++) {
                objects[i] = new byte[SIZE - Truth.HEADER];
            }
            KEPT.add(objects);
        }
    }

    public static void main(String[] args) throws Exception {
        Random random = new Random(1);
        new Driver().action("fill", arguments -> {
            for (long i = 0; i < ((long) arguments[0] << 20) / SIZE / OBJECTS_PER_STACK; i++) {
                keep(random.nextLong(), 60);
            }
        }).action("churn", arguments -> {
            for (long i = 0; i < ((long) arguments[0] << 20) / SIZE; i++) {
                sink = new byte[SIZE - Truth.HEADER];
            }
        }).serve();
    }
}
