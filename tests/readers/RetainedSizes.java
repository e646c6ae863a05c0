import java.io.File;
import java.io.IOException;
import org.graalvm.visualvm.lib.jfluid.heap.Heap;
import org.graalvm.visualvm.lib.jfluid.heap.HeapFactory;
import org.graalvm.visualvm.lib.jfluid.heap.Instance;

/** RetainedSizes DUMP CLASS FIELD...: prints the retained size that VisualVM finds for each static field's object. */
public final class RetainedSizes {
    private RetainedSizes() {}

    public static void main(String[] args) throws IOException {
        Heap heap = HeapFactory.createHeap(new File(args[0]));
        for (int i = 2; i < args.length; i++) {
            Instance value = (Instance) heap.getJavaClassByName(args[1]).getValueOfStaticField(args[i]);
            System.out.println(value.getRetainedSize());
        }
    }
}
