"""The least that an MCP server on the same SDK can be."""

import asyncio

from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server


async def list_tools(ctx: object, params: object) -> types.ListToolsResult:
    return types.ListToolsResult(tools=[])


async def serve() -> None:
    server = Server("empty", on_list_tools=list_tools)
    async with stdio_server() as (read, write):
        await server.run(read, write, server.create_initialization_options())


asyncio.run(serve())
