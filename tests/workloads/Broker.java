import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import javax.management.ObjectName;

/**
 * A message broker with a thousand queues. A static field leads to each, and by shorter ways so do two timers and a JMX
 * bean. "send QUEUES MESSAGES" adds that many messages of 1 KiB to each of that many queues. "chain LINKS" makes
 * a linked list.
 */
public final class Broker {
    private static final int QUEUES = 1000;
    private static final Timer TIMER = new Timer("expiry", true);
    private static final ScheduledThreadPoolExecutor SCHEDULER = new ScheduledThreadPoolExecutor(0, task -> null);
    private static final Broker INSTANCE = new Broker();
    private static Link chain;

    private final Region region = new Region();

    private Broker() {}

    private static final class Region {
        final Map<Integer, Queue> destinations = new ConcurrentHashMap<>();
    }

    private static final class Queue {
        final List<byte[]> messages = new ArrayList<>();
    }

    private static final class Link {
        final Link next;

        Link(Link next) {
            this.next = next;
        }
    }

    public interface ViewMBean {
        int getSize();
    }

    private static final class View extends TimerTask implements ViewMBean {
        private final Queue queue;

        View(Queue queue) {
            this.queue = queue;
        }

        @Override
        public int getSize() {
            return queue.messages.size();
        }

        @Override
        public void run() {
            queue.messages.clear();
        }
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < QUEUES; i++) {
            Queue queue = new Queue();
            INSTANCE.region.destinations.put(i, queue);
            TIMER.schedule(new View(queue), TimeUnit.DAYS.toMillis(1));
            SCHEDULER.schedule(new View(queue), 1, TimeUnit.DAYS);
            ManagementFactory.getPlatformMBeanServer().registerMBean(new View(queue), new ObjectName("broker:n=" + i));
        }
        new Driver()
            .action("send", arguments -> {
                for (int i = 0; i < arguments[0] * arguments[1]; i++) {
                    INSTANCE.region.destinations.get(i % arguments[0]).messages.add(new byte[1 << 10]);
                }
            })
            .action("chain", arguments -> {
                for (int i = 0; i < arguments[0]; i++) {
                    chain = new Link(chain);
                }
            })
            .serve();
    }
}
