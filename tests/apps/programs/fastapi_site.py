"""FastAPI with a middleware, and SQLAlchemy in its pool of threads, for uvicorn."""

import asyncio
import contextlib
import logging
import os
import time

import shop
import truth
from fastapi import FastAPI
from fastapi.concurrency import run_in_threadpool
from sqlalchemy import create_engine, select
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column

logging.basicConfig(level=logging.INFO)
engine = create_engine("sqlite:///shop.db")


class Base(DeclarativeBase):
    pass


class Item(Base):
    __tablename__ = "item"
    name: Mapped[str] = mapped_column(primary_key=True)
    price: Mapped[int]


def beat():
    truth.note("beat", ts_ns=time.monotonic_ns())
    asyncio.get_running_loop().call_later(0.002, beat)


@contextlib.asynccontextmanager
async def lifespan(app):
    Base.metadata.create_all(engine)
    with Session(engine) as session, session.begin():
        session.add_all(Item(name=name, price=price) for name, price in shop.ITEMS)
    if "HEARTBEAT" in os.environ:
        beat()
    truth.note("ready")
    yield


app = FastAPI(lifespan=lifespan)


@app.middleware("http")
async def add_header(request, call_next):
    response = await call_next(request)
    response.headers["X-Frame-Options"] = "DENY"
    return response


def load_prices():
    with Session(engine) as session:
        return [item.price for item in session.scalars(select(Item).order_by(Item.name))]


@app.post("/checkout")
@truth.timed
async def checkout(order: dict):
    """What is planted runs on the event loop, and so stalls it."""
    prices = await run_in_threadpool(load_prices)
    return {"total": shop.fulfil(order, prices)}
