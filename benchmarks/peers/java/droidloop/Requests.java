package droidloop;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.googlecode.jsonrpc4j.ErrorResolver.JsonError;
import com.googlecode.jsonrpc4j.JsonRpcBasicServer;
import com.wetest.uia2.stub.AutomatorService;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import org.json.JSONObject;

/** Takes the place of the helper's class of this name, and hands each JSON-RPC call to u2.jar. It opens no port. */
final class Requests {
    /** The code by which the client knows an exception of the service. */
    private static final int THROWN = -32001;

    private final AutomatorService service;
    private final JsonRpcBasicServer server;

    Requests(Automation automation) throws Exception {
        service = automation.service;
        server = new JsonRpcBasicServer(new ObjectMapper(), service, AutomatorService.class);
        server.setErrorResolver((thrown, method, arguments) ->
                new JsonError(THROWN, thrown.getClass().getName(), thrown.getMessage()));
        // On a phone the service outlives the app. Here each JVM has a new one, which must not be timed while cold.
        call("{\"jsonrpc\":\"2.0\",\"id\":0,\"method\":\"dumpWindowHierarchy\",\"params\":[false,50]}");
    }

    JSONObject answerInTurn(JSONObject request) throws Exception {
        if (request.getString("method").equals("key")) {
            // The shell's `input keyevent`.
            return new JSONObject().put("done", service.pressKeyCode(request.getInt("code")));
        }
        return new JSONObject().put("body", call(request.getString("body")));
    }

    private String call(String body) throws Exception {
        ByteArrayOutputStream answer = new ByteArrayOutputStream();
        server.handleRequest(new ByteArrayInputStream(body.getBytes(StandardCharsets.UTF_8)), answer);
        return answer.toString(StandardCharsets.UTF_8);
    }
}
