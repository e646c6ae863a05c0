import java.lang.ref.SoftReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Holds one of each thing that a census tells apart. Amounts are in MiB, and each array takes 1 KiB with its header. */
public final class Warehouse {
    private static final int ARRAYS_PER_MIB = 1024;
    private static final int LENGTH = 1024 - 16;

    private static final Map<Integer, Order> BY_ID = new HashMap<>();
    private static final List<Order> BY_DATE = new ArrayList<>();
    private static final List<Queue> QUEUES = new ArrayList<>();
    private static final List<SoftReference<byte[]>> PAGES = new ArrayList<>();
    private static final List<ByteBuffer> BUFFERS = new ArrayList<>();
    private static final ThreadLocal<List<Object>> PLUGINS = ThreadLocal.withInitial(ArrayList::new);
    private static Server server = new Server();
    private static Server[] standby;

    private Warehouse() {}

    private static final class Server {
        final Map<Integer, Session> sessions = new ConcurrentHashMap<>();
    }

    private static final class Session {
        final byte[] cart = new byte[LENGTH];
    }

    private static final class Order {
        final byte[] lines = new byte[LENGTH];
    }

    private static final class Queue {
        final ArrayDeque<byte[]> messages = new ArrayDeque<>();
    }

    /** What a plugin's loader defines. */
    public static final class Plugin {}

    private static void addSessions(int mebibytes) {
        Server current = server != null ? server : standby[0];
        for (int i = 0; i < mebibytes * ARRAYS_PER_MIB; i++) {
            current.sessions.put(current.sessions.size(), new Session());
        }
    }

    private static void fill() throws Exception {
        addSessions(32);
        for (int i = 0; i < 16 * ARRAYS_PER_MIB; i++) {
            BY_DATE.add(new Order());
            BY_ID.put(i, BY_DATE.get(i));
        }
        for (int i = 0; i < 1000; i++) {
            QUEUES.add(new Queue());
        }
        for (int i = 0; i < 8 * ARRAYS_PER_MIB; i++) {
            QUEUES.get(7).messages.add(new byte[LENGTH]);
            PAGES.add(new SoftReference<>(new byte[LENGTH]));
        }
        for (int i = 0; i < 24; i++) {
            BUFFERS.add(ByteBuffer.allocateDirect(1 << 20));
        }
        URL[] classPath = {Warehouse.class.getProtectionDomain().getCodeSource().getLocation()};
        for (int i = 0; i < 20; i++) {
            PLUGINS.get().add(new URLClassLoader(classPath, null).loadClass("Warehouse$Plugin"));
        }
    }

    /** Gives the sessions another root. */
    private static void standBy() {
        standby = new Server[] {server};
        server = null;
    }

    private static void exhaust() {
        try {
            while (true) {
                addSessions(1);
            }
        } catch (OutOfMemoryError expected) {
            server.sessions.clear();
        }
    }

    public static void main(String[] args) throws Exception {
        new Driver().action("fill", arguments -> fill())
            .action("sessions", arguments -> addSessions(arguments[0]))
            .action("stand-by", arguments -> standBy())
            .action("exhaust", arguments -> exhaust())
            .serve();
    }
}
