import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;

/**
 * A Netty server on loopback that answers with the length of what it reads. It prints "ready" and its port. "forgets"
 * does not release the buffer that it decodes into, "keeps-input" not the one that it is given, and "releases" both.
 * For each line on stdin it is its own client for a round.
 */
public final class Relay {
    private Relay() {}

    @ChannelHandler.Sharable
    private static final class Handler extends ChannelInboundHandlerAdapter {
        private final String habit;

        Handler(String habit) {
            this.habit = habit;
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            ByteBuf input = (ByteBuf) message;
            byte[] reply = (input.readableBytes() + "\n").getBytes(StandardCharsets.US_ASCII);
            if (!habit.equals("keeps-input")) {
                ByteBuf decoded = context.alloc().directBuffer(32 * 1024); // decodes
                decoded.writeBytes(input);
                input.release();
                if (habit.equals("releases")) {
                    decoded.release();
                }
            }
            context.writeAndFlush(context.alloc().buffer(reply.length).writeBytes(reply));
        }
    }

    /** Returns the microseconds that 2,000 exchanges took. */
    private static long round(Socket client) throws IOException {
        long start = System.nanoTime();
        for (int i = 0; i < 2000; i++) {
            client.getOutputStream().write(new byte[500]);
            client.getInputStream().readNBytes("500\n".length());
        }
        return (System.nanoTime() - start) / 1000;
    }

    public static void main(String[] args) throws Exception {
        Channel server = new ServerBootstrap().group(new NioEventLoopGroup(2)).channel(NioServerSocketChannel.class)
            .childHandler(new Handler(args[0])).bind(InetAddress.getLoopbackAddress(), 0).sync().channel();
        System.out.println("ready");
        int port = ((InetSocketAddress) server.localAddress()).getPort();
        System.out.println(port);
        BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.US_ASCII));
        try (Socket client = new Socket(InetAddress.getLoopbackAddress(), port)) {
            while (commands.readLine() != null) {
                System.out.println(round(client));
            }
        }
        System.exit(0);
    }
}
