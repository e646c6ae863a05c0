import java.net.URL;
import java.net.URLClassLoader;
import java.util.function.IntFunction;

/** Leaks nothing, but never rests: each task has a new thread, and runs a class that a new loader has just defined. */
public final class Turnover {
    private static final Object[] RECENT = new Object[400];

    private Turnover() { }

    public static final class Plugin implements IntFunction<Object> {
        @Override
        public Object apply(int count) {
            byte[][] parts = new byte[count][];
            for (int i = 0; i < count; i++) {
                parts[i] = new byte[1000];
            }
            return parts;
        }
    }

    private static void task(int slot) {
        URL[] path = {Turnover.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(path, null)) {
            Object plugin = loader.loadClass("Turnover$Plugin").getConstructor().newInstance();
            RECENT[slot] = ((IntFunction<?>) plugin).apply(100);
        } catch (java.io.IOException | ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    public static void main(String[] arguments) throws Exception {
        new Driver().action("tasks", counts -> {
            for (int i = 0; i < counts[0]; i++) {
                int slot = i % RECENT.length;
                Thread thread = new Thread(() -> task(slot), "task-" + i);
                thread.start();
                thread.join();
            }
        }).serve();
    }
}
