/** A thread for each task, which allocates less than one sampling interval, in two steps. A round is 250 tasks. */
public final class Tasks {
    private static final int TASKS = 250;
    private static final int OBJECTS = 100;
    private static final int SIZE = 1024;
    private static volatile Object sink;

    private Tasks() {}

    private static void first() {
        for (int i = 0; i < OBJECTS; i++) {
            sink = new byte[SIZE - Truth.HEADER];
        }
    }

    private static void second() {
        for (int i = 0; i < OBJECTS; i++) {
            sink = new byte[SIZE - Truth.HEADER];
        }
    }

    public static void main(String[] args) throws Exception {
        Truth.driver().timed("round", arguments -> {
            for (int i = 0; i < TASKS; i++) {
                Thread task = new Thread(() -> {
                    first();
                    second();
                });
                task.start();
                task.join();
            }
            Truth.count("Tasks.first", TASKS * OBJECTS * SIZE, 0);
            Truth.count("Tasks.second", TASKS * OBJECTS * SIZE, 0);
        }).serve();
    }
}
