import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/**
 * A servlet with two leaks. Each request without a cookie gets a session with a cart in it. And each deployment leaves
 * an object of its own in a ThreadLocal of the thread that deploys it, which keeps all its classes.
 */
public final class Shop extends HttpServlet {
    private static final long serialVersionUID = 1L;
    private static final ThreadLocal<Object> CONTEXT = new ThreadLocal<>();

    private static final class Context {}

    @Override
    public void init() {
        CONTEXT.set(new Context());
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        int bytes = Integer.parseInt(request.getParameter("cart"));
        request.getSession().setAttribute("cart", new byte[bytes]); // cart
        response.getWriter().print("welcome");
    }
}
