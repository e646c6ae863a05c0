import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * Lets a test drive a workload. It prints "ready", then reads commands from stdin until that ends. A command is a line
 * with a name and whole numbers. When it is done, the reply is one line: "ok", or its value. Every workload knows "gc",
 * "heap-used", "heap-max" and "collector", which replies with its milliseconds, its collections and the full ones.
 */
final class Driver {
    interface Action {
        void run(int[] arguments) throws Exception;
    }

    interface Query {
        Object answer(int[] arguments) throws Exception;
    }

    private final Map<String, Query> commands = new HashMap<>();

    Driver() {
        Runtime runtime = Runtime.getRuntime();
        action("gc", arguments -> System.gc());
        query("heap-used", arguments -> runtime.totalMemory() - runtime.freeMemory());
        query("heap-max", arguments -> runtime.maxMemory());
        query("collector", arguments -> collectorWork());
    }

    private static String collectorWork() {
        long milliseconds = 0;
        long collections = 0;
        long full = 0;
        for (GarbageCollectorMXBean bean : ManagementFactory.getGarbageCollectorMXBeans()) {
            milliseconds += bean.getCollectionTime();
            collections += bean.getCollectionCount();
            full += bean.getName().matches(".*(Old|MarkSweep).*") ? bean.getCollectionCount() : 0;
        }
        return milliseconds + " " + collections + " " + full;
    }

    Driver action(String name, Action action) {
        return query(name, arguments -> {
            action.run(arguments);
            return "ok";
        });
    }

    /** An action whose reply is the microseconds that it took. */
    Driver timed(String name, Action action) {
        return query(name, arguments -> {
            long start = System.nanoTime();
            action.run(arguments);
            return (System.nanoTime() - start) / 1000;
        });
    }

    Driver query(String name, Query query) {
        commands.put(name, query);
        return this;
    }

    void serve() throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        System.out.println("ready");
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            String[] words = line.split(" ");
            if (!commands.containsKey(words[0])) {
                throw new IllegalArgumentException("no command " + words[0] + " among " + commands.keySet());
            }
            int[] arguments = Arrays.stream(words).skip(1).mapToInt(Integer::parseInt).toArray();
            System.out.println(commands.get(words[0]).answer(arguments));
        }
    }
}
