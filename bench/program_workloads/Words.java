// Run from source, so that javac is part of the work: streams, strings, exceptions and threads.
import java.math.BigInteger;
import java.security.MessageDigest;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

public class Words {
    static final Pattern SEPARATOR = Pattern.compile("0+");

    static String count(int round) {
        String digits = BigInteger.valueOf(round + 2).pow(20_000).toString(36);
        return SEPARATOR.splitAsStream(digits)
            .collect(Collectors.groupingBy(Words::classify, TreeMap::new, Collectors.counting()))
            .toString();
    }

    static String classify(String word) {
        try {
            return "number " + Long.signum(Long.parseLong(word, 36));
        } catch (NumberFormatException tooLong) {
            return word.toUpperCase();
        }
    }

    public static void main(String[] arguments) throws Exception {
        String all = IntStream.range(0, 100).parallel().mapToObj(Words::count)
            .collect(Collectors.joining());
        byte[] hash = MessageDigest.getInstance("SHA-256").digest(all.getBytes());
        System.out.println(new BigInteger(1, hash).toString(16));
    }
}
