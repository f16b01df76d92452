// Spends its time in a method that is inlined into its caller, while another thread sleeps.
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

public class Hot {
    static long sink;

    static long mix(long value, int round) {
        return (value * 31 + round) % (1000003 + round); // mix
    }

    static long repeat(int rounds) {
        long value = 1;
        for (int round = 0; round < rounds; round++)
            value = mix(value, round); // repeat
        return value;
    }

    static void nap() {
        try {
            Thread.sleep(500);
        } catch (InterruptedException unexpected) {
            throw new IllegalStateException(unexpected);
        }
    }

    public static void main(String[] arguments) {
        new Thread(Hot::nap).start();
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long until = threads.getCurrentThreadCpuTime() + 700_000_000;
        while (threads.getCurrentThreadCpuTime() < until)
            sink += repeat(100_000);
        System.out.println(System.getenv("JAVA_TOOL_OPTIONS"));
    }
}
