import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.graalvm.visualvm.lib.jfluid.heap.GCRoot;
import org.graalvm.visualvm.lib.jfluid.heap.Heap;
import org.graalvm.visualvm.lib.jfluid.heap.HeapFactory;
import org.graalvm.visualvm.lib.jfluid.heap.Instance;
import org.graalvm.visualvm.lib.jfluid.heap.JavaClass;
import org.graalvm.visualvm.lib.jfluid.heap.PrimitiveArrayInstance;
import org.graalvm.visualvm.lib.jfluid.heap.ThreadObjectGCRoot;

/**
 * VisualVmCheck FILE: reads an HPROF file with VisualVM's own parser, with no window. Prints bytes, instances and name
 * for each class with instances, largest first, then each thread's name and stack. Exits 1 if the parser throws, if
 * there are no instances or no system properties, or if a size or a thread would be shown wrongly.
 */
public final class VisualVmCheck {
    public static void main(String[] args) throws IOException {
        if (args.length != 1) {
            System.err.println("usage: VisualVmCheck FILE");
            System.exit(2);
        }
        // The parser leaves an index beside the file and trusts it the next time, so it gets a copy.
        Path folder = Files.createTempDirectory("visualvm-check");
        try {
            Path copy = Files.copy(Path.of(args[0]), folder.resolve("copy.hprof"));
            check(HeapFactory.createHeap(copy.toFile()));
        } finally {
            try (Stream<Path> paths = Files.walk(folder)) {
                paths.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
            }
        }
    }

    private static void check(Heap heap) {
        require(heap.getSummary().getTotalLiveInstances() > 0, "no instances");
        require(heap.getSystemProperties() != null, "no system properties");

        List<JavaClass> classes = new ArrayList<>(heap.getAllClasses());
        classes.forEach(JavaClass::getRetainedSizeByClass); // this is where missing JDK classes show
        classes.removeIf(c -> c.getInstancesCount() == 0);
        classes.sort(Comparator.comparingLong(JavaClass::getAllInstancesSize).reversed());
        for (JavaClass c : classes) {
            System.out.println(c.getAllInstancesSize() + "\t" + c.getInstancesCount() + "\t" + c.getName());
            require(c.getAllInstancesSize() >= 0, "instance size overflows: " + c.getName());
        }
        for (GCRoot root : heap.getGCRoots()) {
            if (root instanceof ThreadObjectGCRoot) {
                ThreadObjectGCRoot thread = (ThreadObjectGCRoot) root;
                System.out.println("thread\t" + name(thread.getInstance()) + "\t" + stack(thread));
                requireThreadFields(thread.getInstance());
            }
        }
    }

    private static String name(Instance thread) {
        Instance name = (Instance) thread.getValueOfField("name");
        require(name != null, "a thread has no name");
        return String.join("", ((PrimitiveArrayInstance) name.getValueOfField("value")).getValues());
    }

    private static String stack(ThreadObjectGCRoot thread) {
        StackTraceElement[] frames = thread.getStackTrace();
        require(frames != null, "a thread has no trace");
        String text = Arrays.stream(frames).map(StackTraceElement::toString).collect(Collectors.joining(";"));
        require(!text.contains("<unresolved string"), "a frame lacks a name: " + text);
        return text;
    }

    /** The parser does without these two, but the Threads view throws. */
    private static void requireThreadFields(Instance thread) {
        require(thread.getValueOfField("daemon") instanceof Boolean, "a thread has no boolean daemon");
        require(thread.getValueOfField("priority") instanceof Integer, "a thread has no int priority");
    }

    private static void require(boolean condition, String problem) {
        if (!condition) {
            throw new IllegalStateException(problem);
        }
    }
}
