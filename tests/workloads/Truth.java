import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Collectors;

/** The exact bytes that a workload's methods allocated and kept, for estimates to be compared with. */
final class Truth {
    /** Of an array, on a 64-bit HotSpot with compressed class pointers. */
    static final int HEADER = 16;

    private static final Map<String, Long> ALLOCATED = new ConcurrentSkipListMap<>();
    private static final Map<String, Long> LIVE = new ConcurrentSkipListMap<>();

    private Truth() {}

    static void count(String method, long allocatedBytes, long liveBytes) {
        ALLOCATED.merge(method, allocatedBytes, Long::sum);
        LIVE.merge(method, liveBytes, Long::sum);
    }

    /** A driver that also knows "allocated" and "live", which reply with "METHOD=BYTES METHOD=BYTES ...". */
    static Driver driver() {
        return new Driver().query("allocated", arguments -> text(ALLOCATED)).query("live", arguments -> text(LIVE));
    }

    private static String text(Map<String, Long> bytes) {
        return bytes.entrySet().stream().map(Object::toString).collect(Collectors.joining(" "));
    }
}
