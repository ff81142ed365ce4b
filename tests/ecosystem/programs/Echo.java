import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.*;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;

/** Sends back what it gets, through Netty's pooled direct buffers. Argument: the port. */
public class Echo {
    @ChannelHandler.Sharable
    static class Handler extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object message) { context.writeAndFlush(message); }
    }

    public static void main(String[] arguments) throws InterruptedException {
        new ServerBootstrap().group(new NioEventLoopGroup()).channel(NioServerSocketChannel.class)
                .childHandler(new Handler()).bind("127.0.0.1", Integer.parseInt(arguments[0])).sync();
    }
}
