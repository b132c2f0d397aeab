"""Django with its ORM and the usual middleware, for gunicorn."""

import json
import logging

import django
import shop
import truth
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connection, models
from django.http import JsonResponse
from django.urls import path

logging.basicConfig(level=logging.INFO)
settings.configure(
    ALLOWED_HOSTS=["127.0.0.1"],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "shop.db"}},
    MIDDLEWARE=[
        "django.middleware.security.SecurityMiddleware",
        "django.middleware.common.CommonMiddleware",
        "django.middleware.clickjacking.XFrameOptionsMiddleware",
        f"{__name__}.note_queries",
    ],
    ROOT_URLCONF=__name__,
    SECRET_KEY="test",
)
django.setup()


class Item(models.Model):
    name = models.CharField(max_length=20)
    price = models.IntegerField()

    class Meta:
        app_label = "shop"


@truth.timed
def checkout(request):
    order = json.loads(request.body)
    prices = [item.price for item in Item.objects.filter(price__gt=0).order_by("name")]
    return JsonResponse({"total": shop.fulfil(order, prices)})


def note_queries(get_response):
    """A middleware with a query of its own. Django tells it of each, for orders that ask."""

    def note(execute, sql, params, many, context):
        truth.note("sql", sql=sql, in_view="COUNT" not in sql)
        return execute(sql, params, many, context)

    def middleware(request):
        if b"notes_sql" not in request.body:
            return get_response(request)
        with connection.execute_wrapper(note):
            Item.objects.count()
            return get_response(request)

    return middleware


def create_database():
    with connection.schema_editor() as editor:
        editor.create_model(Item)
    Item.objects.bulk_create(Item(name=name, price=price) for name, price in shop.ITEMS)
    connection.close()


def post_worker_init(worker):
    """gunicorn's hook: this module is its configuration too, so it is loaded before the forks."""
    truth.note("ready")


urlpatterns = [path("checkout", checkout)]
application = get_wsgi_application()
create_database()
