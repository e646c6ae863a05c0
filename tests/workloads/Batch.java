import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.WeakHashMap;

/**
 * A job that reads 46 MiB of rows at random through a cache, and ends. "Batch CACHE_MIB LOCAL_MIB [exit]": a smaller
 * cache evicts more, and so leaves more garbage in the old generation. A variable of main holds LOCAL_MIB more, of which a
 * field has every 32nd array, and a weak map has 8 MiB of keys, of which a field keeps half. With "exit" it
 * ends by System.exit.
 */
public final class Batch {
    private static final int ROWS = 46 * 1024;
    private static final int KIB_ARRAY = 1024 - Truth.HEADER;
    private static final Map<byte[], Boolean> WEAK = new WeakHashMap<>();
    private static final List<byte[]> KEYS = new ArrayList<>();
    private static Map<Integer, byte[]> cache;
    private static volatile Object sink;

    private Batch() {}

    private static byte[] load(int row) {
        return new byte[KIB_ARRAY];
    }

    private static void render() {
        for (int i = 0; i < 4; i++) {
            sink = new char[500];
        }
    }

    private static List<byte[]> hold(int mebibytes) {
        List<byte[]> held = new ArrayList<>();
        while (held.size() < mebibytes * 1024) {
            held.add(new byte[KIB_ARRAY]);
            if (held.size() % 32 == 0) {
                KEYS.add(held.get(held.size() - 1));
            }
        }
        return held;
    }

    private static void register() {
        for (int i = 0; i < 8 * 1024; i++) {
            byte[] key = new byte[KIB_ARRAY];
            WEAK.put(key, true);
            if (i % 2 == 0) {
                KEYS.add(key);
            }
        }
    }

    public static void main(String[] args) {
        int capacity = Integer.parseInt(args[0]) * 1024;
        List<byte[]> held = hold(Integer.parseInt(args[1]));
        cache = new LinkedHashMap<>(16, 0.75f, true) {
            @Override
            protected boolean removeEldestEntry(Map.Entry<Integer, byte[]> eldest) {
                return size() > capacity;
            }
        };
        Random random = new Random(1);
        for (int i = 0; i < 400_000; i++) {
            cache.computeIfAbsent(random.nextInt(ROWS), Batch::load);
            render();
        }
        register();
        if (args.length > 2) {
            System.exit(0);
        }
        sink = held.toString().length();
    }
}
